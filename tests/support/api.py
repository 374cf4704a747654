"""The API in this process."""

from fastapi.testclient import TestClient

from consumers.store.connection import Store
from service.api.active_model import ActiveModel
from service.api.app import create_app
from service.api.context import Services
from service.consuming import base_model


def client_of(settings):
    store = Store(settings.redis)
    services = Services(settings, store, ActiveModel(store, base_model(settings).model))
    return TestClient(create_app(services), base_url="http://127.0.0.1:8000")
