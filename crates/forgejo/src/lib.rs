//! Internal to Wikismith: Forgejo and Gitea wikis, by REST and by git.
