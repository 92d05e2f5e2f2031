"""Tokens, certificates and keys, checked so that a mistake is named here and not by a failed handshake."""

import codecs
import re
import ssl
from pathlib import Path
from typing import NamedTuple

from offstage._job import StrPath
from offstage.errors import FileAccessError

_MAX_TOKEN_BYTES = 4096  # gRPC takes 8 KiB of headers.


class Tls(NamedTuple):
    """The contents of PEM files. gRPC's own credentials cannot be pickled."""

    roots: bytes | None
    key: bytes | None = None
    chain: bytes | None = None


def _read(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise FileAccessError(f'cannot read "{path}": {error.strerror}') from error


def _token_problem(token: bytes) -> str:
    if not token:
        return "is empty, but should hold a token"
    if not re.fullmatch(rb"[!-~]+", token):
        return "should hold one token: a single line of ASCII with no spaces, and not saved as UTF-16"
    if len(token) > _MAX_TOKEN_BYTES:
        return f"holds a token of {len(token)} bytes, and the limit is {_MAX_TOKEN_BYTES}"
    return ""


def bearer_token(token: str | None, file: StrPath | None) -> str | None:
    if token is not None and file is not None:
        raise ValueError("give either token or token_file, not both")
    if file is not None:
        data = _read(file).strip()
        if problem := _token_problem(data):
            raise FileAccessError(f'"{file}" {problem}')
    elif token is not None:
        data = token.encode().removeprefix(codecs.BOM_UTF8).strip()
        if problem := _token_problem(data):
            raise ValueError(f"the option token {problem}")
    else:
        return None
    return data.decode()


def _certificates(path: StrPath) -> bytes:
    data = _read(path)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=data.decode("ascii", "ignore"))
    except (ssl.SSLError, ValueError) as error:
        raise FileAccessError(f'"{path}" holds no certificate in PEM form') from error
    return data


def _key(path: StrPath, certificate: StrPath) -> bytes:
    data = _read(path)
    try:
        # Without a password, it would ask on the terminal.
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(certificate, path, password="")
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise FileAccessError(f'"{path}" is not the key of the first certificate in "{certificate}"') from error
        raise FileAccessError(f'"{path}" holds no private key in PEM form, or one that needs a password') from error
    return data


def tls_credentials(ca: StrPath | None, certificate: StrPath | None, key: StrPath | None) -> Tls:
    roots = None if ca is None else _certificates(ca)
    if certificate is None and key is None:
        return Tls(roots)
    if certificate is None or key is None:
        raise ValueError("tls_cert and tls_key must be given together")
    chain = _certificates(certificate)
    return Tls(roots, _key(key, certificate), chain)
