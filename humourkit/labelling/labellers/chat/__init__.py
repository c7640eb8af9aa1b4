"""A chat model as a labeller: what it is asked, in which language, and at what price."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property

from humourkit.errors import ModelError
from humourkit.guards import Prompt, prompts_of
from humourkit.labelling.answers import Answer
from humourkit.labelling.labellers import LABELLERS
from humourkit.labelling.labellers.chat.reader import AnswerReader
from humourkit.labelling.labellers.chat.session import Session
from humourkit.labelling.labellers.costs import Price, price_from
from humourkit.labelling.labellers.interface import (
    Configuration,
    Labeller,
    LabellerChoice,
    Outcome,
    Pace,
    Question,
    texts_in,
)
from humourkit.languages import detect_language
from humourkit.models import Endpoint, Preset, Request, Sampling, find_preset, locate
from humourkit.models.server.providers import DEFAULT_PROVIDER, provider_advice
from humourkit.models.token_counts import likely_tokens
from humourkit.prompts import answer_schema, instructions_for, messages_for
from humourkit.signature import digest

# What a chat template puts round the two messages, and what each value of an answer takes with its key.
_TEMPLATE_TOKENS, _TOKENS_A_VALUE = 15, 6


class ChatLabeller(Labeller):
    """Asks a chat model about every category, in this process or on a server."""

    def __init__(self, choice: LabellerChoice) -> None:
        super().__init__(choice)
        model = choice.model
        self._preset = (
            model
            if isinstance(model, Preset)
            else find_preset(model, choice.base_url, choice.settings, LABELLERS, choice.provider)
        )
        self._reader = AnswerReader(self.taxonomy)
        self.prompt_language = self.taxonomy.in_language(choice.language or self.taxonomy.language).language
        self.price = choice.price or price_from(self._preset.input_price, self._preset.output_price)

    def for_texts(self, texts: Iterable[str]) -> "ChatLabeller":
        """Return the labeller that asks in the language of most of the texts, unless one was chosen."""
        if self.choice.language:
            return self
        return ChatLabeller(replace(self.choice, language=detect_language(list(texts))[0].code))

    @cached_property
    def _endpoint(self) -> Endpoint:
        """Sought late, so that a prompt which leaks never reaches for a server."""
        return locate(self._preset)

    @cached_property
    def _sampling(self) -> Sampling:
        choice, fields = self.choice, self._preset.request
        limit = fields.get("max_completion_tokens") or fields.get("max_tokens")
        return Sampling(
            temperature=float(choice.temperature),
            seed=choice.seed,
            top_logprobs=max(0, min(choice.top_logprobs, self._endpoint.provider.most_logprobs or 10**6)),
            max_tokens=limit if isinstance(limit, int) else 80 + 20 * len(self.taxonomy.categories),
        )

    @cached_property
    def configuration(self) -> Configuration:
        """The model as its server names it, with the prompt, the schema and every sampling value."""
        provider, preset, sampling = self._endpoint.provider, self._preset, asdict(self._sampling)
        # Without a mask, only the prompt can draw the likeliest tokens towards the allowed ones.
        spelt_out = not provider.masked if preset.spell_out_answer is None else preset.spell_out_answer
        sampling |= {"provider": provider.name} if provider.name != DEFAULT_PROVIDER.name else {}
        sampling |= {"request": dict(preset.request)} if preset.request else {}
        prompt = instructions_for(self.taxonomy, self.prompt_language, spell_out_answer=spelt_out)
        return Configuration(
            self._endpoint.model,
            prompt,
            answer_schema(self.taxonomy),
            sampling,
            precision=self._endpoint.precision,
        )

    @property
    def identity(self) -> Mapping[str, str]:
        """What a server that is up says that the model is."""
        return self._endpoint.identity

    @property
    def assesses(self) -> tuple[str, ...]:
        """Every category of the taxonomy."""
        return self.taxonomy.ids

    def prompts(self) -> Sequence[Prompt]:
        """Return the instructions and the taxonomy's examples."""
        return prompts_of(self.taxonomy)

    def messages(self, text: str) -> list[dict[str, str]]:
        """Return the instructions, and then the text as it was typed."""
        return messages_for(self.configuration.prompt, text)

    def tokens_for(self, texts: Sequence[str]) -> tuple[int, int]:
        """Return about how many tokens the model would read and write for the texts."""
        shared = likely_tokens(self.configuration.prompt) + _TEMPLATE_TOKENS
        written = _TOKENS_A_VALUE * (len(self.taxonomy.bonuses) + 3)
        return shared * len(texts) + sum(map(likely_tokens, texts)), written * len(texts)

    def check(self) -> None:
        """Raise unless the model's server is up, or the model can be started."""
        self._endpoint.check()

    def label(self, texts: Sequence[str]) -> list[Answer]:
        """Return an answer for each text, or raise ModelError if any has none."""
        texts, outcomes = texts_in(texts), list[Outcome]()
        questions, asked = [Question((digest(text)[:32], 1), text) for text in texts], self.for_texts(texts)
        asked.check()
        stopped = asked.stream(questions, outcomes.extend, Pace())
        if reason := next((outcome.failure for outcome in outcomes if outcome.failure), stopped):
            raise ModelError(f"{asked.configuration.model} gave no answer to a text: {reason}")
        answers = {outcome.question: outcome.answer for outcome in outcomes if outcome.answer}
        return [answers[question] for question in questions]

    def stream(
        self, questions: Sequence[Question], receive: Callable[[Sequence[Outcome]], None], pace: Pace
    ) -> str | None:
        """Ask many questions at a time, and pass on each outcome as it arrives."""
        endpoint, price = self._endpoint, self.price or Price(0, 0)
        advice = provider_advice(endpoint.provider) if endpoint.base_url else ""
        with endpoint.engine(pace.log_folder / "vllm.log", timeout=pace.timeout) as engine:
            receive(())
            session = Session(engine, self._request, self._reader, receive, pace, price, advice)
            return session.run(iter(questions), min(pace.concurrency or endpoint.concurrency, len(questions)))

    def _request(self, question: Question) -> Request:
        # With one seed for all, rows would share their random draws, and samples would be equal.
        sampling = replace(self._sampling, seed=int(digest(f"{self._sampling.seed} {question.key}")[:7], 16))
        return Request(self.messages(question.text), self.configuration.schema, sampling)
