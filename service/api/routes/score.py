"""Scoring posts on request."""

from fastapi import APIRouter

router = APIRouter(tags=["score"])
