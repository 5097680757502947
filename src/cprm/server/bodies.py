"""What requests may hold."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cprm.formats.json_text import nests_too_deeply
from cprm.limits import NESTING
from cprm.limits.server import TEXT_CHARACTERS

Name = Annotated[str, Field(max_length=1000)]
Tokens = Annotated[int, Field(ge=0, lt=1 << 62)]
Value = str | bool | int | float | dict[str, float] | None


def _example(**body: Any) -> ConfigDict:
    return ConfigDict(extra="forbid", allow_inf_nan=False, json_schema_extra={"examples": [body]})


class Text(BaseModel):
    model_config = _example(text="Peru raced ahead for years, but its reform is now stumbling.")
    text: str = Field(max_length=TEXT_CHARACTERS, description="English.")


class Read(Text):
    about: Name | list[Name] | None = Field(None, description="A phrase or aliases: give only that view.")


class Ask(Text):
    model_config = _example(text="The government was finishing the reform.", question="Is the reform done?")
    question: Name = Field(description="A statement, or a yes/no question.")


class Open(BaseModel):
    model_config = _example(example="garden.cprm")
    example: Name | None = Field(None, description="One of `GET /api/examples`.")
    name: Name | None = Field(None, description="An upload's file name. Only its extension is used.")
    content: str | None = Field(None, description="An upload's text. It cannot import other files.")


class Query(BaseModel):
    model_config = _example(evidence={"Wet": "yes"})
    evidence: dict[str, Value] = Field({}, description="States, or weights for soft evidence; atoms' truth.")
    do: dict[str, Value] = Field({}, description="Networks: states to force.")
    variables: list[Name] | None = Field(None, description="Networks: those to report.")
    predicates: list[Name] | None = Field(None, description="Markov logic: those to report.")
    observations: list[dict[str, Value]] = Field([], description="Models in time: a row for each tick.")
    actions: list[Name] = Field([], description="Action theories: what is done.")
    transitions: list[Name] = Field([], description="Nets: what is fired, in order.")
    marking: dict[str, Tokens] | None = Field(None, description="Nets: where to start, if not as declared.")
    sentence: Name = Field("", description="Grammars: words to parse.")


class _Loose(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _shallow(cls, body: object) -> object:
        if nests_too_deeply(body):
            raise ValueError(f"it nests more than {NESTING} levels")
        return body


class Dialogue(_Loose):
    model_config = _example(
        schema=[
            {
                "service_name": "Rooms",
                "slots": [{"name": "city", "is_categorical": False, "possible_values": []}],
                "intents": [{"name": "Book", "required_slots": ["city"], "optional_slots": {}}],
            }
        ]
    )
    services: list[dict[str, Any]] | dict[str, Any] | None = Field(
        None, alias="schema", description="A schema file's JSON; by default a small hotel service."
    )
    service: Name | None = Field(None, description="The one to track; by default all.")
    calibrated: bool = Field(False, description="Whether confidences are true probabilities.")
    today: Name | None = Field(None, description="For dates in plain text, like 2025-03-01.")


class Turn(_Loose):
    """The tracker checks the rest, such as a recogniser's `hypotheses`."""

    model_config = ConfigDict(
        extra="allow",
        json_schema_extra={"examples": [{"speaker": "user", "acts": [["Rooms", "INFORM", "city", "Oslo"]]}]},
    )
    speaker: Name = Field("user", description="`user` or `system`.")
    acts: list[Any] | None = Field(None, description="Each is [service, act, slot, value].")
    confidences: list[float] | None = Field(None, description="One for each act.")
    text: str | None = Field(None, description="A user's words, in place of acts.")
