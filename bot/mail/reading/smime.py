"""The message inside an S/MIME signature that encloses it (RFC 8551, 3.5.2). Runs in the isolated process."""

from pyasn1.codec.ber.decoder import decode  # type: ignore[import-untyped]
from pyasn1_modules import rfc5652  # type: ignore[import-untyped]

from bot.mail.reading.limits import Unreadable


def signed_content(data: bytes) -> bytes:
    """The signature is not checked: it plays no part in proving a sender."""
    wrapper, _ = decode(data, asn1Spec=rfc5652.ContentInfo())
    if wrapper["contentType"] != rfc5652.id_signedData:
        raise Unreadable("it is encrypted")
    signed, _ = decode(wrapper["content"], asn1Spec=rfc5652.SignedData())
    return bytes(signed["encapContentInfo"]["eContent"])
