import json
import mailbox

from bot.cli import main
from bot.mail.files import messages_in
from bot.mail.reading import read_letter
from tests.support.raw_mail import mail, multipart, part


def bodies(path):
    return [read_letter(raw).new_text for _, raw in messages_in(path)]


def test_mbox_is_split_and_unescaped(tmp_path):
    box = mailbox.mbox(tmp_path / "Inbox")
    box.add(mail("One\nFrom Monday"))
    box.add(mail("Two"))
    box.close()
    assert bodies(tmp_path / "Inbox") == bodies(tmp_path) == ["One\nFrom Monday", "Two"]


def test_eml_with_an_envelope_line_is_one_message(tmp_path):
    (tmp_path / "a.eml").write_bytes(b"From ann Fri Mar 5 2027\n" + mail("One\n\nFrom Monday"))
    assert bodies(tmp_path / "a.eml") == ["One\n\nFrom Monday"]


def test_maildir_gives_its_folders_but_not_half_written_mail(tmp_path):
    box = mailbox.Maildir(tmp_path / "box")
    box.add(mail("One"))
    box.add_folder("Old").add(mail("Two"))
    (tmp_path / "box/tmp/1.eml").write_bytes(mail("Half"))
    (tmp_path / "box/dovecot-uidlist").write_text("3 V1")
    assert sorted(bodies(tmp_path)) == ["One", "Two"]


def test_json_has_a_line_for_each_file_in_order(tmp_path, capsys):
    files = {
        "a.eml": mail("Yes\n> Old", In_Reply_To="<1@x.example>"),
        "b.eml": b"not mail",
        "c.eml": mail(),
        "d.eml": mail(Message_ID="<1@x.example>"),
    }
    for name, raw in files.items():
        (tmp_path / name).write_bytes(raw)
    assert main(["read", *(str(tmp_path / name) for name in [*files, "gone.eml"]), "--json"]) == 1
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [row.get("thread", "error" in row) for row in rows] == [1, True, 2, 1, True]
    assert (rows[0]["kind"], rows[0]["date"], rows[0]["new_text"]) == ("human", "2027-03-05", "Yes")


def test_plain_form_shows_unread_files_and_no_control_characters(tmp_path, capsys):
    (tmp_path / "a.eml").write_bytes(multipart(part("Hi\x1b[2J"), part(b"x", "application/pdf", "a.pdf")))
    assert main(["read", str(tmp_path)]) == 0
    out = capsys.readouterr().out
    assert "| Hi[2J" in out
    assert "File a.pdf: no text\n  Not read: a.pdf: it is damaged" in out


def test_folder_without_mail_is_an_error(tmp_path, capsys):
    assert main(["read", str(tmp_path)]) == 1
    assert "holds no .eml" in capsys.readouterr().err
