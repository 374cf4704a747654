"""FastAPI and VADER, answering as `POST /api/v1/score` does."""

import sys

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

app = FastAPI()
analyser = SentimentIntensityAnalyzer()


class Body(BaseModel):
    text: str | None = None
    texts: list[str] = []


@app.post("/api/v1/score")
async def score(body: Body) -> JSONResponse:
    results = [{"text": text, **analyser.polarity_scores(text)} for text in body.texts or [body.text]]
    return JSONResponse({"results": results} if body.texts else results[0])


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
