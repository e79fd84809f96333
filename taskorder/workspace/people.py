"""Who may come in. Until the first account exists, whoever is at this computer may do everything."""

import hashlib
import math
import secrets
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from taskorder.errors import AccessError, InputError, not_found
from taskorder.store import people as stored
from taskorder.store.database import Transaction
from taskorder.store.schema import now
from taskorder.team.person import Person, Role, Token
from taskorder.workspace import Workspace

OWNER = Person(None, Role.ADMIN)
SESSION_LASTS = timedelta(days=14)
SHORTEST_PASSWORD = 8
_FREE_FAILURES = 3
_LONGEST_WAIT_SECONDS = 300
_hasher = PasswordHasher()


class TooSoonError(AccessError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Signing in has failed several times. Wait {seconds} s, then try again.")
        self.seconds = seconds


def identify(workspace: Workspace, secret: str | None) -> Person | None:
    """By a session's or a token's secret. None for a stranger."""
    with workspace.reading() as transaction:
        person = stored.holder_of(transaction, _digest(secret)) if secret else None
        return person or (None if stored.exist(transaction) else OWNER)


def require(person: Person, role: Role) -> None:
    if not person.may_act_as(role):
        raise AccessError(f"This needs the role {role}, and yours is {person.role}. Ask an admin.")


def everyone(workspace: Workspace) -> dict[str, Role]:
    with workspace.reading() as transaction:
        return stored.everyone(transaction)


def add(workspace: Workspace, name: str, role: Role, password: str) -> None:
    if not (name := _spelled(name)) or not name.isprintable() or len(name) > 100:
        raise InputError("A person's name needs 1 to 100 printable characters.")
    hashed = _hash(password)
    with workspace.writing() as transaction:
        if name in stored.everyone(transaction):
            raise InputError(f'"{name}" has an account already. Choose another name.')
        stored.add(transaction, name, role, hashed)
        _keep_an_admin(transaction)


def change(workspace: Workspace, name: str, role: Role | None = None, password: str | None = None) -> None:
    """The person is signed out everywhere."""
    columns = {"role": role, "password_hash": None if password is None else _hash(password)}
    with workspace.writing() as transaction:
        stored.change(transaction, _known(transaction, name), **{key: each for key, each in columns.items() if each})
        stored.set_failures(transaction, _digest(_spelled(name)), 0)
        _keep_an_admin(transaction)


def remove(workspace: Workspace, name: str) -> None:
    """Their sessions and tokens end. Their records keep their name."""
    with workspace.writing() as transaction:
        stored.remove(transaction, _known(transaction, name))
        _keep_an_admin(transaction)


def sign_in(workspace: Workspace, name: str, password: str) -> str:
    """A new session's secret. An unknown name takes as long, and gets the same answer, as a wrong password."""
    name = _spelled(name)
    with workspace.writing() as transaction:
        failures, last = stored.failures(transaction, _digest(name), now() - timedelta(hours=1))
        wait = min(2 ** min(failures - _FREE_FAILURES + 1, 20), _LONGEST_WAIT_SECONDS) - (now() - last).total_seconds()
        if failures >= _FREE_FAILURES and wait > 0:
            raise TooSoonError(math.ceil(wait))
        stored.set_failures(transaction, _digest(name), failures + 1)  # beforehand, so that guesses cannot overlap
        hashed = stored.password_hash(transaction, name) if name.isprintable() else None
    if _matches(hashed or _nobodys_hash(), password) and hashed:
        with workspace.writing() as transaction:
            if stored.password_hash(transaction, name) == hashed:
                stored.set_failures(transaction, _digest(name), 0)
                stored.add_credential(
                    transaction, _digest(secret := secrets.token_urlsafe()), name, None, now() + SESSION_LASTS
                )
                return secret
    raise AccessError("That name and password do not match. Try again, or ask an admin for a new password.")


def sign_out(workspace: Workspace, secret: str) -> None:
    with workspace.writing() as transaction:
        stored.revoke(transaction, digest=_digest(secret))


def issue_token(workspace: Workspace, name: str, label: str) -> str:
    """For the API, with the person's role. Only its digest is kept, so it can be shown just this once."""
    if not (label := label.strip()) or not label.isprintable():
        raise InputError("Give the token a label that says what will use it.")
    with workspace.writing() as transaction:
        name = _known(transaction, name)
        if any((token.person, token.label) == (name, label) for token in stored.tokens(transaction)):
            raise InputError(f'"{name}" has a token "{label}" already. Revoke it, or choose another label.')
        stored.add_credential(transaction, _digest(secret := f"to_{secrets.token_urlsafe()}"), name, label, None)
    return secret


def revoke_token(workspace: Workspace, name: str, label: str) -> None:
    with workspace.writing() as transaction:
        name = _known(transaction, name)
        if label not in (labels := [token.label for token in stored.tokens(transaction) if token.person == name]):
            raise not_found(f'token of "{name}"', label, labels)
        stored.revoke(transaction, person=name, label=label)


def tokens(workspace: Workspace) -> list[Token]:
    with workspace.reading() as transaction:
        return stored.tokens(transaction)


def _spelled(name: str) -> str:
    return name.strip().lower()


def _known(transaction: Transaction, name: str) -> str:
    if _spelled(name) not in (known := stored.everyone(transaction)):
        raise not_found("person", name, known)
    return _spelled(name)


def _keep_an_admin(transaction: Transaction) -> None:
    if Role.ADMIN not in stored.everyone(transaction).values():
        raise InputError("That would leave no admin. Give someone the role admin first.")


def _hash(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"A password needs at least {SHORTEST_PASSWORD} characters. Choose a longer one.")
    return _hasher.hash(password.encode(errors="replace"))


def _matches(hashed: str, password: str) -> bool:
    try:
        return _hasher.verify(hashed, password.encode(errors="replace"))
    except (VerificationError, InvalidHashError):
        return False


@cache
def _nobodys_hash() -> str:
    return _hash(secrets.token_urlsafe())


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
