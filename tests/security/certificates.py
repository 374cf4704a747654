"""A certificate authority of the tests' own, and the files that it signs."""

import trustme
from cryptography.hazmat.primitives import serialization

KEY_PASSWORD = "key-s3cret"


class Certificates:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        ours, stranger = trustme.CA(), trustme.CA()
        self.authority, self.other_authority = str(folder / "ca.pem"), str(folder / "other-ca.pem")
        ours.cert_pem.write_to_path(self.authority)
        stranger.cert_pem.write_to_path(self.other_authority)
        self.server = self._issue(ours, "server")["ssl_certfile"]
        self.client = self._issue(ours, "certified", KEY_PASSWORD)
        self.other_client = self._issue(stranger, "stranger")

    def _issue(self, authority, name, password=None):
        """Gives settings. With no password, the key is in the certificate's file."""
        issued = authority.issue_cert("127.0.0.1", common_name=name)
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.BestAvailableEncryption(password.encode())
            if password
            else serialization.NoEncryption(),
        )
        certfile, keyfile = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        certfile.write_bytes((b"" if password else key) + issued.cert_chain_pems[0].bytes())
        if not password:
            return {"ssl_certfile": str(certfile)}
        keyfile.write_bytes(key)
        return {"ssl_certfile": str(certfile), "ssl_keyfile": str(keyfile), "ssl_password": password}
