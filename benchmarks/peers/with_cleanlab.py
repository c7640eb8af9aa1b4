"""cleanlab's near-duplicate check on a CSV file. It needs dense features, and these need no model."""

import json
import sys

import pandas
from cleanlab import Datalab
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

frame = pandas.read_csv(sys.argv[1], keep_default_na=False)
features = TruncatedSVD(64, random_state=0).fit_transform(
    TfidfVectorizer(analyzer="char").fit_transform(frame.text)
)
lab = Datalab(frame, verbosity=0)
lab.find_issues(features=features, issue_types={"near_duplicate": {}})
sets = lab.get_info("near_duplicate")["near_duplicate_sets"]
print(json.dumps([[row, *map(int, near)] for row, near in enumerate(sets) if len(near)]))
