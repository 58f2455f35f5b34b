from contextlib import closing

import pytest

from porism.base.errors import StorageError
from porism.cluster.letters import Letter, Member


@pytest.fixture
def post(cluster):
    from porism.cluster.post import Post

    with closing(Post(cluster.url)) as opened:
        yield opened


def test_a_letter_sent_twice_arrives_once_whatever_its_text(post):
    letters = [Letter("someone", "a", number, [["text", "树\0\ud800'; --"]]) for number in (10, 9)]
    post.send(letters)
    post.send(letters)
    assert post.letters("someone") == letters[::-1]
    post.discard(letters[:1])
    assert post.letters("someone") == letters[1:]


def test_what_a_killed_process_left_is_cleared_after_a_week(cluster, post):
    import psycopg

    for days in (6, 8):
        post.join(Member(id=f"silent-{days}", name="laptop"), "coordinator")
        post.share(f"silent-{days}", {"address": "A private note."})
        with psycopg.connect(cluster.url) as connection:
            age = "UPDATE porism_members SET seen = now() - make_interval(days => %s) WHERE id = %s"
            connection.execute(age, [days, f"silent-{days}"])
    post.sweep()
    assert [list(post.shared(f"silent-{days}", 0)[0].values()) for days in (6, 8)] == [["A private note."], []]
    with pytest.raises(StorageError, match="Run the command again"):
        post.beat(Member(id="silent-8", name="laptop"))
