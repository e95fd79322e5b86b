import pytest

from bot.demo.tour import touring


@pytest.mark.parametrize(
    "answers",
    [
        ("no", "no", "done", "We are on credit hold."),
        ("push back", "already done", "done", "It is on track."),
        ("1 is 9 April", "yes", "done", "We will deliver the generator on 30 April."),
    ],
)
def test_any_answer_ticks_its_step_and_the_story_goes_on(answers):
    with touring("https://demo.example") as tour:
        for words in answers:
            mail, is_done = tour.progress()[-1]
            assert not is_done
            tour.post.reply(mail, words)
            assert tour.progress()[-1].is_done
            tour.go_on()
        assert [each.is_done for each in tour.progress()] == [True] * 4 + [False]


def test_skipped_steps_stay_unticked_and_words_that_decide_nothing_tick_none():
    with touring("https://demo.example") as tour:
        tour.post.reply(tour.progress()[0].mail, "Yes, but only if they pay for it")
        while tour.step:
            tour.go_on()
        assert all(each.mail and not each.is_done for each in tour.progress())
