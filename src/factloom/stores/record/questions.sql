-- `plan` is JSON: the target's language, the plan or SPARQL text, a confidence and the planner's name.
CREATE TABLE approved_questions (
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    question TEXT NOT NULL,
    plan TEXT NOT NULL,
    PRIMARY KEY (collection, question)
);
