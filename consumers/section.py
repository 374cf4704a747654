"""The base of every group of settings."""

from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, SecretStr, model_validator


class Section(BaseModel):
    """Frozen, strict about unknown keys, and never echoes a value, which may be a secret."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    @classmethod
    def _is_secret(cls, key: str) -> bool:
        field = cls.model_fields.get(key)
        return field is not None and SecretStr in (field.annotation, *get_args(field.annotation))

    @model_validator(mode="before")
    @classmethod
    def _secrets_from_files(cls, values: Any) -> Any:
        """`password_file` gives `password`, and so for every secret."""
        for key in list(values) if isinstance(values, dict) else ():
            if (secret := key.removesuffix("_file")) != key and cls._is_secret(secret):
                values = dict(values)
                try:
                    values[secret] = Path(str(values.pop(key))).read_text(encoding="utf-8-sig").strip()
                except OSError as error:
                    raise ValueError(f"{key} can't be read: {error.strerror}") from error
                except UnicodeDecodeError:
                    raise ValueError(f"{key} is not UTF-8 text") from None
        return values
