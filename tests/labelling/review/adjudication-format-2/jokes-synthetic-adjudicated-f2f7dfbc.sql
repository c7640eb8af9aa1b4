-- Synthetic answers as version 0.3.0 stores them. Never regenerate this file.
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE answers (
    hash TEXT NOT NULL, sample INTEGER NOT NULL, answer TEXT NOT NULL, reply TEXT NOT NULL,
    prompt_tokens INTEGER, completion_tokens INTEGER, cached_tokens INTEGER,
    answered_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (hash, sample)
);
INSERT INTO "answers" VALUES('38210d4d6a3703d2ab5276d7a67a6231',1,'{"primary": "irony", "further": [], "bonuses": ["rhyme"], "primary_probabilities": null, "probabilities": null, "unsure": false, "note": "\u5408\u6210"}','',NULL,NULL,NULL,'2027-01-04 11:04:07');
INSERT INTO "answers" VALUES('c26447c42136eacde60d96a2523f7f8b',1,'{"primary": "irony", "further": [], "bonuses": ["rhyme"], "primary_probabilities": null, "probabilities": null, "unsure": false, "note": "\u5408\u6210"}','',NULL,NULL,NULL,'2027-01-04 11:04:07');
INSERT INTO "answers" VALUES('c89664987661b0dc3c75a2ca1ca9701b',1,'{"primary": "irony", "further": [], "bonuses": ["rhyme"], "primary_probabilities": null, "probabilities": null, "unsure": false, "note": "\u5408\u6210"}','',NULL,NULL,NULL,'2027-01-04 11:04:07');
CREATE TABLE failures (
    hash TEXT NOT NULL, sample INTEGER NOT NULL, reason TEXT NOT NULL, reply TEXT,
    PRIMARY KEY (hash, sample)
);
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('configuration','{"model": "synthetic", "prompt": "", "schema": {"type": "object", "properties": {"primary": {"enum": ["irony", "none"]}, "further": {"type": "array", "items": {"enum": ["irony"]}}, "bonuses": {"type": "array", "items": {"enum": ["rhyme"]}}, "unsure": {"type": "boolean"}, "note": {"type": "string"}}, "required": ["primary", "further", "bonuses", "unsure", "note"], "additionalProperties": false}, "sampling": {"seed": 0}, "labeller": "human-not-blind", "precision": null}');
INSERT INTO "meta" VALUES('taxonomy','"name = \"synthetic\"\norigin = \"custom\"\nguidance = { task = \"\u5408\u6210\", mechanisms = \"\u5408\u6210\", bonuses = \"\u5408\u6210\" }\nmechanisms = [{ id = \"irony\", name = \"\u53cd\u8bed\", group = \"logical\", definition = \"\u8bf4\u53cd\u8bdd\u3002\", provenance = { name = \"reconstructed\", definition = \"reconstructed\", group = \"reconstructed\" } }]\nbonuses = [{ id = \"rhyme\", name = \"\u62bc\u97f5\", definition = \"\u62bc\u97f5\u3002\", provenance = { name = \"reconstructed\", definition = \"reconstructed\" } }]\n"');
CREATE TABLE parts (
    name TEXT PRIMARY KEY, task TEXT NOT NULL, split TEXT, fingerprint TEXT NOT NULL,
    size INTEGER NOT NULL, label_kind TEXT NOT NULL, samples INTEGER NOT NULL
);
INSERT INTO "parts" VALUES('jokes.csv','jokes.csv',NULL,'9f2b7908f127',5,'unspecified',1);
CREATE TABLE review_queue (
    position INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE, hash TEXT NOT NULL, sample INTEGER NOT NULL,
    others TEXT NOT NULL, UNIQUE (hash, sample)
);
INSERT INTO "review_queue" VALUES(1,'J963731F2A329','38210d4d6a3703d2ab5276d7a67a6231',1,'{"human:synthetic-b": {"primary": "none", "further": [], "bonuses": [], "unsure": false, "note": ""}, "human:synthetic-a": {"primary": "irony", "further": [], "bonuses": [], "unsure": false, "note": ""}}');
INSERT INTO "review_queue" VALUES(2,'J0AB3536D8F2D','6feaed6494b10fbc2cca8f3fac943706',1,'{"human:synthetic-b": {"primary": "none", "further": [], "bonuses": [], "unsure": false, "note": ""}, "human:synthetic-a": {"primary": "irony", "further": [], "bonuses": [], "unsure": false, "note": ""}}');
INSERT INTO "review_queue" VALUES(3,'J120817F7D78F','c26447c42136eacde60d96a2523f7f8b',1,'{"human:synthetic-b": {"primary": "none", "further": [], "bonuses": [], "unsure": false, "note": ""}, "human:synthetic-a": {"primary": "irony", "further": [], "bonuses": [], "unsure": false, "note": ""}}');
INSERT INTO "review_queue" VALUES(4,'J02A0F440699A','c89664987661b0dc3c75a2ca1ca9701b',1,'{"human:synthetic-b": {"primary": "none", "further": [], "bonuses": [], "unsure": false, "note": ""}, "human:synthetic-a": {"primary": "irony", "further": [], "bonuses": [], "unsure": false, "note": ""}}');
CREATE TABLE review_revisions (
    hash TEXT NOT NULL, sample INTEGER NOT NULL, revision INTEGER NOT NULL, answer TEXT NOT NULL,
    source TEXT NOT NULL, saved_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (hash, sample, revision)
);
INSERT INTO "review_revisions" VALUES('38210d4d6a3703d2ab5276d7a67a6231',1,1,'{"primary": "irony", "further": [], "bonuses": ["rhyme"], "unsure": false, "note": "\u5408\u6210"}','synthetic','2027-01-04 11:04:07');
INSERT INTO "review_revisions" VALUES('c26447c42136eacde60d96a2523f7f8b',1,1,'{"primary": "irony", "further": [], "bonuses": ["rhyme"], "unsure": false, "note": "\u5408\u6210"}','synthetic','2027-01-04 11:04:07');
INSERT INTO "review_revisions" VALUES('c89664987661b0dc3c75a2ca1ca9701b',1,1,'{"primary": "irony", "further": [], "bonuses": ["rhyme"], "unsure": false, "note": "\u5408\u6210"}','synthetic','2027-01-04 11:04:07');
CREATE TABLE rows (
    part TEXT NOT NULL, number INTEGER NOT NULL, id TEXT NOT NULL, hash TEXT NOT NULL, label TEXT,
    PRIMARY KEY (part, number)
);
INSERT INTO "rows" VALUES('jokes.csv',1,'1','c89664987661b0dc3c75a2ca1ca9701b',NULL);
INSERT INTO "rows" VALUES('jokes.csv',2,'2','c26447c42136eacde60d96a2523f7f8b',NULL);
INSERT INTO "rows" VALUES('jokes.csv',3,'3','38210d4d6a3703d2ab5276d7a67a6231',NULL);
INSERT INTO "rows" VALUES('jokes.csv',4,'4','6feaed6494b10fbc2cca8f3fac943706',NULL);
CREATE TABLE texts (hash TEXT PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO "texts" VALUES('c89664987661b0dc3c75a2ca1ca9701b','甲乙丙丁');
INSERT INTO "texts" VALUES('c26447c42136eacde60d96a2523f7f8b','子丑寅卯');
INSERT INTO "texts" VALUES('38210d4d6a3703d2ab5276d7a67a6231','金木水火');
INSERT INTO "texts" VALUES('6feaed6494b10fbc2cca8f3fac943706','春夏秋冬');
COMMIT;
