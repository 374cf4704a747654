import pytest
from pydantic import SecretStr

from consumers.kafka.oauth import TokenEndpoint, TokenFile, Tokens
from consumers.outage import Outage
from models.errors import MoodwireError
from tests.security.token_server import CLIENT_SECRET, token_server
from tests.support.waiting import eventually


def tokens_of(server):
    return Tokens(TokenEndpoint(server.url, "someone", SecretStr(CLIENT_SECRET), None, None), {})


def test_a_token_is_renewed_and_is_kept_while_its_server_fails(caplog):
    with token_server(life=0.2) as server:
        tokens = tokens_of(server)
        first = tokens.token()
        renewed = eventually(lambda: (token := tokens.token()) != first and token)
        server.status = 503
        eventually(lambda: tokens.token() == renewed and "Keeping the last token" in caplog.text)
        with pytest.raises(Outage, match="HTTP 503"):
            tokens.renew_if_due()
    assert "s3cret" not in caplog.text and renewed not in caplog.text


def test_a_token_file_with_something_else_in_it_is_refused_unquoted(tmp_path):
    (tmp_path / "token").write_text('{"access_token": "s3cret"}')
    with pytest.raises(
        MoodwireError, match=r"^kafka.oauth_token_file must hold one token and nothing else.$"
    ):
        TokenFile(tmp_path / "token").fetch()
