"""X's payloads: v1.1, v2 and twarc's flattened form, which differ too little to need a type each."""

from msgspec import Raw, Struct

from consumers.formats.outcomes import Post
from consumers.formats.posts import QUOTE, REPLY, REPOST
from consumers.formats.times import parse_time

REFERENCE_FLAGS = {"retweeted": REPOST, "reposted": REPOST, "replied_to": REPLY, "quoted": QUOTE}


class User(Struct, gc=False):
    id: str | int | None = None
    screen_name: str | None = None
    username: str | None = None


class LongText(Struct, gc=False):
    full_text: str | None = None
    text: str | None = None


class EditHistory(Struct, gc=False):
    initial_tweet_id: str | None = None


class Tweet(Struct, gc=False):
    id: str | int | float | None = None
    text: str | None = None
    created_at: str | float | None = None
    lang: str | None = None
    # v1.1
    id_str: str | None = None
    full_text: str | None = None
    extended_tweet: LongText | None = None
    user: User | str | None = None
    retweeted_status: Tweet | None = None
    in_reply_to_status_id: str | int | float | None = None
    in_reply_to_status_id_str: str | None = None
    is_quote_status: bool | None = None
    edit_history: EditHistory | None = None
    # v2, whose documentation spells some keys in two ways
    author_id: str | int | None = None
    note_tweet: LongText | None = None
    note_post: LongText | None = None
    referenced_tweets: list[Tweet] | None = None
    referenced_posts: list[Tweet] | None = None
    edit_history_tweet_ids: list[str | int] | None = None
    edit_history_post_ids: list[str | int] | None = None
    type: str | None = None  # of a reference
    # twarc puts the author, and the whole of each referenced post, in place
    author: User | str | int | None = None

    @property
    def references(self) -> list[Tweet]:
        return self.referenced_tweets or self.referenced_posts or []

    @property
    def longest_text(self) -> str | None:
        long = self.extended_tweet or self.note_tweet or self.note_post
        return (long and (long.full_text or long.text)) or self.full_text or self.text

    @property
    def first_id(self) -> str | int | float | None:
        if versions := self.edit_history_tweet_ids or self.edit_history_post_ids:
            return versions[0]
        return (self.edit_history and self.edit_history.initial_tweet_id) or self.id_str or self.id

    @property
    def is_from_x(self) -> bool:
        """Whether it has a key that tells it from a plain post."""
        return bool(
            self.id_str
            or self.author_id
            or self.references
            or self.retweeted_status
            or self.edit_history_tweet_ids
            or self.edit_history_post_ids
            or self.longest_text is not self.text
            or handle(self.user)
            or handle(self.author)
        )


class Includes(Struct, gc=False):
    users: list[User] = []
    tweets: list[Tweet] = []
    posts: list[Tweet] = []


class Deleted(Struct, gc=False):
    """What a delete notice names: `status` in v1.1, `tweet` in v2's compliance stream."""

    status: Tweet | None = None
    tweet: Tweet | None = None

    @property
    def id(self) -> str:
        tweet = self.status or self.tweet
        return str(tweet.first_id or "") if tweet else ""


class Data(Tweet, gc=False):
    delete: Deleted | None = None


class Related:
    """The users and posts that come with a v2 frame, by id."""

    def __init__(self, includes: Includes) -> None:
        self.handles = {user.id: user.username for user in includes.users}
        self.tweets = {tweet.id: tweet for tweet in includes.tweets or includes.posts}


NOTHING_RELATED = Related(Includes())
Page = list[Raw]  # each post is decoded alone, so that a bad one spoils no other


def handle(user: object) -> str | None:
    return (user.screen_name or user.username) if isinstance(user, User) else None


def unescape(text: str) -> str:
    """Only the entities that X writes: `html.unescape` would also change a link's `&copy=1`."""
    if "&" not in text:
        return text
    for entity, character in (("&lt;", "<"), ("&gt;", ">"), ("&quot;", '"'), ("&#39;", "'"), ("&amp;", "&")):
        text = text.replace(entity, character)
    return text


def author_of(tweet: Tweet, related: Related) -> str | int | None:
    user = tweet.author or tweet.user
    if isinstance(user, User):
        return handle(user) or tweet.author_id or user.id
    return user or related.handles.get(tweet.author_id) or tweet.author_id


def read_tweet(tweet: Tweet, related: Related = NOTHING_RELATED) -> Post | None:
    """None if it has no text. A repost keeps its own id, time and author, and has the original's text."""
    text = tweet.longest_text
    if text is None:
        return None
    flags = REPOST if text.startswith("RT @") else 0
    if tweet.in_reply_to_status_id or tweet.in_reply_to_status_id_str:
        flags |= REPLY
    if tweet.is_quote_status:
        flags |= QUOTE
    original = tweet.retweeted_status
    for reference in tweet.references:
        flag = REFERENCE_FLAGS.get(reference.type or "", 0)
        flags |= flag
        if flag == REPOST:
            original = related.tweets.get(reference.id, reference)
    if original:
        flags |= REPOST
        text = original.longest_text or text
    post_id, time = tweet.first_id, tweet.created_at
    return Post(
        text=unescape(text),
        id=None if isinstance(post_id, float) else post_id,  # a float has lost its last digits
        created_at=parse_time(time) if isinstance(time, str) else time,
        lang=tweet.lang,
        author=author_of(tweet, related),
        flags=flags,
    )
