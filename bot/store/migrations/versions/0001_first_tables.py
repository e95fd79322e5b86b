"""The first tables."""

import sqlalchemy as sa

from bot.store.migrations.tables import append_only, create_table

revision = "0001"
down_revision = None

TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    create_table(
        "absence",
        {
            "address": sa.Text,
            "reason": sa.Text,
            "since": TIME,
            "back?": sa.Date,
            "stand_in?": sa.Text,
            "message?": sa.Integer,
        },
        key=["address"],
    )
    create_table(
        "action",
        {
            "id": sa.Integer,
            "project": sa.Text,
            "proposal": sa.Text,
            "recipient": sa.Text,
            "party": sa.Text,
            "steps": sa.Text,
            "version": sa.Integer,
            "decision": sa.Text,
            "state": sa.Text,
            "detail": sa.Text,
            "created_at": TIME,
            "changed_at": TIME,
            "not_before": TIME,
            "expires_at": TIME,
            "fingerprint": sa.Text,
            "approved_by?": sa.Text,
            "approved_fingerprint": sa.Text,
            "stamp": sa.Text,
            "message_id": sa.Text,
            "attempts": sa.Integer,
            "claimed_at?": TIME,
            "asked_at?": TIME,
            "copy_due": sa.Boolean,
        },
        key=["id"],
        indexes={
            "ix_action_claimed_at": ["claimed_at"],
            "ix_action_copy_due": ["copy_due"],
            "ix_action_project": ["project"],
            "ix_action_recipient": ["recipient"],
            "ix_action_stamp": ["stamp"],
            "ix_action_state": ["state"],
        },
    )
    create_table(
        "arrival",
        {
            "id": sa.Integer,
            "received_at": TIME,
            "problem": sa.Text,
            "size": sa.Integer,
            "history": sa.Boolean,
            "history_before?": TIME,
            "junk": sa.Boolean,
            "attempts": sa.Integer,
        },
        key=["id"],
    )
    create_table(
        "browser",
        {
            "id": sa.Integer,
            "hash": sa.Text,
            "member": sa.Text,
            "agent": sa.Text,
            "enrolled_at": TIME,
            "expires_at": TIME,
        },
        key=["id"],
        indexes={"ix_browser_hash": ["hash"]},
    )
    create_table(
        "cover", {"member": sa.Text, "deputy": sa.Text, "since": TIME, "until": TIME}, key=["member"]
    )
    create_table(
        "fact",
        {
            "id": sa.Integer,
            "project": sa.Text,
            "message?": sa.Integer,
            "kind": sa.Text,
            "step?": sa.Text,
            "fact": sa.Text,
            "state": sa.Text,
            "created_at": TIME,
            "decided_by": sa.Text,
        },
        key=["id"],
        indexes={"ix_fact_message": ["message"], "ix_fact_project": ["project"]},
    )
    create_table(
        "hold",
        {
            "project": sa.Text,
            "step": sa.Text,
            "kind": sa.Text,
            "party": sa.Text,
            "by": sa.Text,
            "until?": sa.Date,
        },
        key=["project", "step", "kind"],
    )
    create_table(
        "item",
        {
            "id": sa.Integer,
            "kind": sa.Text,
            "project?": sa.Text,
            "title": sa.Text,
            "blocks": sa.Text,
            "payload": sa.Text,
            "action?": sa.Integer,
            "fact?": sa.Integer,
            "message?": sa.Integer,
            "choice": sa.Text,
            "role": sa.Text,
            "addressee": sa.Text,
            "weighty": sa.Boolean,
            "urgent": sa.Boolean,
            "state": sa.Text,
            "created_at": TIME,
            "mail_at?": TIME,
            "expires_at?": TIME,
            "decided_by": sa.Text,
            "effective_at?": TIME,
            "outcome": sa.Text,
        },
        key=["id"],
        indexes={
            "ix_item_action": ["action"],
            "ix_item_fact": ["fact"],
            "ix_item_mail_at": ["mail_at"],
            "ix_item_project_state": ["project", "state"],
            "ix_item_state": ["state"],
        },
    )
    create_table(
        "job",
        {
            "id": sa.Integer,
            "project": sa.Text,
            "kind": sa.Text,
            "payload": sa.Text,
            "created_at": TIME,
            "claimed_until?": TIME,
            "attempts": sa.Integer,
        },
        key=["id"],
    )
    create_table("mark", {"name": sa.Text, "value": sa.Text}, key=["name"])
    create_table(
        "message",
        {
            "id": sa.Integer,
            "digest": sa.Text,
            "message_id": sa.Text,
            "root": sa.Text,
            "sender": sa.Text,
            "author": sa.Text,
            "subject": sa.Text,
            "kind": sa.Text,
            "written_at": TIME,
            "received_at": TIME,
            "history": sa.Boolean,
            "state": sa.Text,
            "project?": sa.Text,
            "reason": sa.Text,
            "unread": sa.Text,
        },
        key=["id"],
        indexes={"ix_message_project": ["project"], "ix_message_state_author": ["state", "author"]},
        unique={"ix_message_digest": ["digest"]},
    )
    create_table(
        "movement",
        {
            "id": sa.Integer,
            "project": sa.Text,
            "at": TIME,
            "before": sa.Date,
            "after": sa.Date,
            "cause": sa.Text,
            "message?": sa.Integer,
        },
        key=["id"],
        indexes={"ix_movement_project": ["project"]},
    )
    create_table(
        "notice",
        {
            "id": sa.Integer,
            "recipient": sa.Text,
            "purpose": sa.Text,
            "notice": sa.Text,
            "answering": sa.Text,
            "browser": sa.Text,
            "created_at": TIME,
            "due_at?": TIME,
            "sent_at?": TIME,
            "attempts": sa.Integer,
            "detail": sa.Text,
        },
        key=["id"],
        indexes={
            "ix_notice_due_at": ["due_at"],
            "ix_notice_recipient": ["recipient"],
            "ix_notice_sent_at": ["sent_at"],
        },
    )
    create_table(
        "offer",
        {"notice": sa.Integer, "number": sa.Integer, "item": sa.Integer, "member": sa.Text, "at?": TIME},
        key=["notice", "number"],
        indexes={"ix_offer_item": ["item"]},
    )
    create_table(
        "plan",
        {
            "project": sa.Text,
            "schedule": sa.Text,
            "loaded": sa.Text,
            "baseline": sa.Text,
            "reference_projects": sa.Text,
        },
        key=["project"],
    )
    create_table(
        "project",
        {
            "key": sa.Text,
            "terms": sa.Text,
            "mandate": sa.Text,
            "loaded_terms": sa.Text,
            "loaded_mandate": sa.Text,
            "revision": sa.Text,
            "version": sa.Integer,
            "paused": sa.Boolean,
            "archived": sa.Boolean,
            "created_at": TIME,
            "round_due_at": TIME,
            "baseline_finish": sa.Date,
            "finish": sa.Date,
        },
        key=["key"],
        indexes={"ix_project_round_due_at": ["round_due_at"]},
    )
    create_table("raw_mail", {"id": sa.Integer, "data": sa.LargeBinary}, key=["id"])
    create_table(
        "record",
        {
            "project": sa.Text,
            "seq": sa.Integer,
            "at": sa.Text,
            "type": sa.Text,
            "body": sa.Text,
            "salt": sa.Text,
            "body_hash": sa.Text,
            "prev": sa.Text,
            "hash": sa.Text,
        },
        key=["project", "seq"],
    )
    create_table(
        "spend",
        {
            "id": sa.Integer,
            "at": TIME,
            "project": sa.Text,
            "role": sa.Text,
            "model": sa.Text,
            "input_tokens": sa.Integer,
            "output_tokens": sa.Integer,
            "cache_read_tokens": sa.Integer,
            "cache_write_tokens": sa.Integer,
            "dollars": sa.Float,
        },
        key=["id"],
        indexes={"ix_spend_at": ["at"]},
    )
    create_table(
        "thread_ref",
        {"ref": sa.Text, "project": sa.Text, "steps": sa.Text, "message?": sa.Integer, "action?": sa.Integer},
        key=["ref", "project"],
    )
    create_table(
        "token",
        {
            "hash": sa.Text,
            "use": sa.Text,
            "member": sa.Text,
            "notice": sa.Integer,
            "expires_at": TIME,
            "attempts": sa.Integer,
        },
        key=["hash"],
        indexes={"ix_token_member": ["member"]},
    )
    create_table("tombstone", {"project": sa.Text, "seq": sa.Integer, "hash": sa.Text}, key=["project"])
    create_table(
        "touch",
        {
            "id": sa.Integer,
            "project": sa.Text,
            "kind": sa.Text,
            "party": sa.Text,
            "address": sa.Text,
            "step": sa.Text,
            "at": TIME,
            "message?": sa.Integer,
        },
        key=["id"],
        indexes={
            "ix_touch_latest": ["project", "kind", "party", "at"],
            "ix_touch_thread": ["project", "kind", "step", "address", "message"],
        },
    )
    append_only()
