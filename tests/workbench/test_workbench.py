"""The workbench in real Chromium, on a real server. Any script error, or request to another origin, fails a test."""

import io
import re
import shutil
import threading
from urllib.parse import urlencode

import pytest
from helpers import NS, SHIPS, TURTLE, calls_in, said, state
from playwright.sync_api import expect, sync_playwright
from scripted_model import ScriptedModel
from serving import serving

import factloom
from factloom import Candidate

pytestmark = pytest.mark.browser
QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic"
REFUSAL = re.compile("responded with a status of 40[014]")
MARKUP = "<img src=x onerror=alert(1)>"
QUOTE = "Tern is operated by Norline."
FILLER = "𝔗he sea 🌊 was calm.\n\n" * 5000
PORTS = "name,depth,serial\n" + "".join(f"Quay {n},{n * 7 % 120},{2**60 + n}\n" for n in range(120))

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(calls_in) as model:
        yield model


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    home = tmp_path_factory.mktemp("workbench") / "kb"
    with factloom.open(home) as kb:
        kb.add_ontology(SHIPS)
        operated = Candidate("Tern", "operatedBy", "Norline", "Ferry", "Company", QUOTE)
        kb.add_text(f"{FILLER}# 🚢 Fleet\n\n🚢🚢 sail. {QUOTE}\n\n{FILLER}", "long.md", candidates=[operated])
        state(
            kb, "calls.txt", "Tern:Ferry callsAt Oda:Port", "Petrel:Ferry callsAt Oda:Port", "Petrel:Ferry tonnage 860"
        )
        kb.add(io.BytesIO(PORTS.encode()), name="quays.csv")
    settings = {"llm_model": "scripted", "llm_url": model.url, "planner": "builtin", "search_embeddings": False}
    with serving(home, **settings) as server:
        yield server


@pytest.fixture(scope="module")
def tab(server):
    """One page for all the tests, with the faults that it has had."""
    program, faults = shutil.which("chromium"), []
    assert program, "These tests need chromium on the PATH."
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=[*QUIET.split(), "--disable-gpu"]).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        # Chromium logs each refusal by the server, and some tests ask for one.
        page.on("console", lambda line: REFUSAL.search(line.text) or faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(f"{server.url}/") or faults.append(request.url))
        yield page, faults


@pytest.fixture
def page(tab):
    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1280, "height": 800})
    yield page
    page.evaluate("localStorage.clear()")
    assert not faults


@pytest.fixture
def visit(page, server):
    """A test's first visit signs in."""
    visited = []

    def visit(view, token=server.token, **params):
        page.goto(f"{server.url}/{'' if visited else f'?token={token}'}#/{view}?{urlencode(params)}")
        visited.append(view)

    return visit


@pytest.fixture
def own(server, request):
    """A collection for this test alone, with the ontology of ships."""
    with factloom.open(server.home, request.node.name) as kb:
        kb.add_ontology(SHIPS)
        yield kb


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def drop(page, zone, name, text):
    make = "(file) => { const data = new DataTransfer(); data.items.add(new File([file[1]], file[0])); return data }"
    page.locator(".drop", has_text=zone).dispatch_event(
        "drop", {"dataTransfer": page.evaluate_handle(make, [name, text])}
    )


def test_signing_in_and_out(page, server):
    policy = page.goto(server.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    page.get_by_label("Token").fill("wrong ключ")
    button(page, "Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("token")
    page.goto(server.link)
    expect(page.get_by_label("Question")).to_be_focused()
    assert page.url == f"{server.url}/#/ask?collection=default"
    page.reload()
    button(page, "Sign out").click()
    page.reload()
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_first_run_from_an_ontology_to_a_report(page, visit, model, monkeypatch):
    may_answer = threading.Event()
    monkeypatch.setattr(model, "reply", lambda prompt: may_answer.wait(60) and calls_in(prompt))
    visit("ask")
    button(page, "New collection").click()
    page.get_by_label("Name").fill("new & empty")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Weave your files into facts")
    drop(page, "ontology", "broken.ttl", "this is not Turtle")
    expect(page.get_by_role("alert")).to_contain_text("broken.ttl")
    page.get_by_label("Add an ontology").set_input_files(SHIPS)
    expect(link(page, "ships")).to_be_visible()

    drop(page, "Documents", "news.txt", "Tern calls at Oda. It is not true that Petrel calls at Vik.")
    job = page.get_by_role("region", name="news.txt")
    expect(job).to_contain_text("0 of 1")
    may_answer.set()
    expect(job.get_by_role("status")).to_have_text("1 accepted1 held")
    job.get_by_text("Held for review").click()
    expect(job.locator("tbody")).to_contain_text("Petrel calls at Vik")

    button(page, "Remove news.txt").click()
    button(page, "Remove").click()
    expect(page.get_by_text("news.txt")).to_have_count(0)


def test_a_job_outlives_its_page_and_can_be_stopped(page, visit, own, model, monkeypatch):
    may_answer = threading.Event()
    monkeypatch.setattr(model, "reply", lambda prompt: may_answer.wait(60) and calls_in(prompt))
    visit("sources", collection=own.collection)
    drop(page, "Documents", "slow.txt", "Auk calls at Eid.")
    expect(page.locator(".job")).to_contain_text("0 of 1")
    page.reload()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page, "Stop").click()
    may_answer.set()
    expect(page.get_by_role("alert")).to_contain_text("cancelled")


def test_a_report_shows_refused_rows_and_failures(page, visit, own):
    own.add_schema({"name": "ports", "fields": [{"name": "name"}, {"name": "depth", "type": "int"}]})
    visit("sources", collection=own.collection)
    files = {"ports.csv": b"name,depth\nOda,12\nVik,deep\n", "torn.pdf": b"%PDF-1.4 torn"}
    given = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.get_by_label("Add tables").set_input_files(given)
    job = page.get_by_role("region", name="2 files")
    expect(job.get_by_role("status")).to_have_text("1 accepted1 refused1 failed")
    expect(job.get_by_role("alert")).to_contain_text("torn.pdf")
    job.get_by_text("Refused rows").click()
    expect(job.locator("tbody")).to_contain_text("Vik, deep")


def test_an_ontology_that_would_retract_facts_asks_first(page, visit, own):
    state(own, "a.txt", "Tern:Ferry callsAt Oda:Port")
    visit("sources", collection=own.collection)
    kept = [line for line in SHIPS.read_text().splitlines() if "callsAt" not in line]
    drop(page, "ontology", "ships.ttl", "\n".join(kept))
    expect(page.get_by_role("dialog")).to_contain_text("Tern calls at Oda")
    assert own.facts()
    button(page, "Use it").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert not own.facts()


def test_an_answer_shows_its_quote_deep_in_a_long_document(page, visit):
    visit("ask")
    page.get_by_label("Question").fill("Who operates Tern?")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_have_text("Norline")
    expect(page.locator(".reading")).to_contain_text("operated by")
    expect(page.locator("mark")).to_have_text(QUOTE)
    expect(page.locator("mark")).to_be_in_viewport()
    shown = page.locator(".text p").count()
    assert shown < 200
    button(page, "Show earlier text").click()
    expect(page.locator(".text p")).not_to_have_count(shown)
    expect(page.locator("mark")).to_have_text(QUOTE)

    link(page, "Open in the console").click()
    button(page, "Run").click()
    expect(page.locator("tbody")).to_contain_text("norline")
    page.go_back()
    page.get_by_label("Question").fill("Why is Tern blue?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="No answer")).to_be_visible()


def test_from_a_rough_search_to_a_neighbourhood(page, visit):
    visit("search", q="Petrell")
    link(page, "Petrel").click()
    picture = page.locator(".picture")
    expect(picture.locator(".value")).to_contain_text("860")
    page.locator("li", has_text="tonnage").get_by_role("button").click()
    expect(page.locator("mark.current")).to_have_text("Petrel has tonnage 860 today.")
    button(page, "Neighbours of Oda").press("Enter")
    button(page, "Neighbours of Tern").click()
    expect(picture.locator("a")).to_contain_text(["Oda", "Tern", "Norline"])
    boxes = [node.bounding_box() for node in picture.locator("rect").all()]
    for n, one in enumerate(boxes):
        for other in boxes[:n]:
            assert any(
                one[at] + one[size] <= other[at] or other[at] + other[size] <= one[at]
                for at, size in (("x", "width"), ("y", "height"))
            )
    picture.locator("a", has_text="Norline").click()
    expect(page.locator("h1")).to_have_text("Norline")


def test_the_ontology_has_a_tree_and_coverage(page, visit):
    visit("ontology", term=NS + "Ferry")
    expect(page.locator(".tree ul [aria-current]")).to_have_text("Ferry2")
    expect(page.locator(".members")).to_have_text("PetrelTern")
    link(page, "tonnage").click()
    expect(page.locator(".figures")).to_contain_text("50%")
    page.get_by_label("Filter terms").fill("PORT")
    expect(page.locator(".tree a")).to_have_text(["home port"])


def test_a_table_is_paged_and_sorted(page, visit):
    visit("tables")
    first = page.locator("tbody tr").first.locator("td")
    button(page, "Next page").click()
    expect(first).to_have_text(["Quay 50", "110", str(2**60 + 50), "quays.csv, line 52"])
    link(page, "depth").click()
    expect(first.nth(1)).to_have_text("0")
    link(page, "depth").click()
    expect(first.nth(1)).to_have_text("119")


@pytest.mark.parametrize(
    ("language", "query", "place", "text"),
    [
        ("sparql", None, "tbody", NS + "Ferry"),
        ("sparql", "DELETE WHERE { ?s ?p ?o }", "[role=alert]", "read"),
        ("graphql", None, ".query pre", '"name": "Quay 9"'),
        ("graphql", "{ quays { nam } }", "[role=alert]", "Did you mean"),
        ("cypher", None, "[role=alert]", "ypher"),
    ],
)
def test_the_console(page, visit, language, query, place, text):
    visit("query", language=language, **{"q": query} if query else {})
    page.locator("textarea").press("Control+Enter")
    expect(page.locator(place)).to_contain_text(text)


def test_review_by_keyboard(page, visit, own):
    for rank, port in enumerate(["Ask", "Bru", "Eid", "Oda", "Vik"]):
        state(own, f"{port}.txt", f"Tern:Ferry callsAt {port}:Port", confidence=0.3 - rank / 100)
    visit("review", collection=own.collection)

    def press(keys, *left):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(".queue .fact")).to_have_text([f"Tern calls at {port}" for port in left])

    press("", "Ask", "Bru", "Eid", "Oda", "Vik")
    press("jjka", "Ask", "Eid", "Oda", "Vik")
    expect(page.locator("mark")).to_have_text("Tern has callsAt Eid today.")
    press("r", "Ask", "Oda", "Vik")
    page.keyboard.press("c")
    page.get_by_label("Property").fill("")
    page.get_by_label("Property").press_sequentially("captain")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("captain")
    page.get_by_label("Property").fill("home port")
    press(["Enter"], "Ask", "Vik")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press("Xa")
    assert said(own.facts()) == [
        *(f"Tern | calls at | {port}" for port in ("Ask", "Bru", "Vik")),
        "Tern | home port | Oda",
    ]


def test_merging_and_unmerging(page, visit, own):
    state(own, "a.txt", "Tern:Ferry callsAt Skjaervaag:Port", "Petrel:Ferry callsAt Skjaervag:Port")
    state(own, "b.txt", "Sterna:Ferry tonnage 900", confidence=0.2)
    visit("review", collection=own.collection)
    expect(page.locator(".queue .tag")).to_have_text(["Duplicate", "Held"])
    page.keyboard.press("m")
    expect(page.locator(".queue .tag")).to_have_text(["Held"])
    (port,) = {fact.object for fact in own.facts()}
    page.keyboard.press("m")
    page.get_by_label("is the same as").fill("Tern")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert own.review()[0].subject in {fact.subject for fact in own.facts()}

    visit("entity", collection=own.collection, iri=port.iri)
    button(page, "Unmerge…").click()
    button(page, "Unmerge").click()
    expect(page.get_by_role("heading", name="1 fact")).to_be_visible()


def test_a_reader_on_a_phone_is_offered_no_writing(page, visit, own, server):
    state(own, "a.txt", "Tern:Ferry callsAt Oda:Port", confidence=0.2)
    page.set_viewport_size({"width": 360, "height": 740})
    visit("review", server.new_token("read"), collection=own.collection)
    expect(page.locator("mark")).to_be_visible()
    expect(page.locator(".actions button, main input, [aria-label='New collection']")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    link(page, "Sources").click()
    expect(link(page, "a.txt")).to_be_visible()
    expect(page.locator("main input, main button")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_label("Collection").select_option("default")
    expect(link(page, "quays")).to_be_visible()


def test_markup_stays_text(page, visit, own):
    data = f'{TURTLE}:tern a :Ship ; :callsAt :oda . :oda a :Port ; rdfs:label "Oda {MARKUP}" .'
    own.add(io.BytesIO(data.encode()), name="fleet.ttl")
    own.add(io.BytesIO(f"name,{MARKUP}\nOda,{MARKUP}\n".encode()), name="ports.csv")
    doubtful = Candidate("Auk", "callsAt", "Vik", confidence=0.2)
    own.add_text(f"{MARKUP} Auk calls at Vik.", MARKUP, candidates=[doubtful])
    for view, params, place in [
        ("entity", {"iri": NS + "tern"}, ".picture a"),
        ("document", {"source": MARKUP}, ".text"),
        ("ontology", {"term": NS + "Port"}, ".members"),
        ("search", {"q": f"Oda {MARKUP}"}, ".matches"),
        ("tables", {}, "tbody"),
        ("tables", {"name": MARKUP}, "[role=alert]"),
        ("review", {}, "figcaption"),
        ("sources", {}, "table:has(button)"),
    ]:
        visit(view, collection=own.collection, **params)
        expect(page.locator(place)).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)
