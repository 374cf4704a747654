"""Stops a role at its start if Redis is unfit, or refuses its credentials or one of its commands."""

from contextlib import suppress
from threading import Event

from consumers.outage import LONGEST_WAIT_SECONDS, Outage
from consumers.store.connection import Store
from consumers.store.fitness import check_server
from consumers.store.permissions import RoleName, check_permissions
from service.roles import Role
from service.settings import Settings


def access_check(settings: Settings, role: RoleName) -> Role:
    """Give it to `run_roles` first, so that its error is the one shown. It ends once Redis has answered."""

    def check(stop: Event) -> None:
        store = Store(settings.redis)
        while True:
            with suppress(Outage):  # the role itself reports that
                check_server(store)  # first, as a Redis that is too old can't run the next check
                return check_permissions(store, role)
            if stop.wait(LONGEST_WAIT_SECONDS):
                return None

    return check
