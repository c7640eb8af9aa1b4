"""Results as rich renderables. Users' text only ever enters as `Text`, never as markup."""
