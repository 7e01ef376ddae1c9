//! A wiki in a git repository.

use std::sync::Arc;

use wikismith_git::hosts::{self, HostKind, Location, Opened, Reach};
use wikismith_settings::{RemoteEntry, Settings, cache_folder};
use wikismith_wiki::{Result, WikiName, digest};

use crate::kind::Described;
use crate::server::{Connected, Server, secret};

pub(crate) struct Git {
    location: Location,
    /// With the variable that it came from.
    token: Result<Option<(String, String)>>,
}

impl Git {
    pub fn of_entry(name: &WikiName, location: &Location, entry: &RemoteEntry) -> Self {
        let token =
            secret(name, entry.token_env.as_ref()).map(|token| token.zip(entry.token_env.clone()));
        Self { location: location.clone(), token }
    }
}

impl Server for Git {
    fn describe(&self, name: &WikiName) -> Described {
        let Location { url, host, flavour, .. } = &self.location;
        let flavour = flavour.map(|flavour| flavour.name()).or(host.map(HostKind::name));
        Described {
            name: name.to_string(),
            kind: "git",
            flavour: flavour.map(str::to_owned),
            location: url.to_string(),
        }
    }

    fn connect(&self, settings: &Settings) -> Result<Connected> {
        let token = self.token.clone()?.map(|(token, variable)| (token.into(), variable));
        let reach = Reach { token, ca_file: settings.read_ca_file()?, cache: cache_folder()? };
        let Opened { backend, host } =
            hosts::open(&self.location, reach, wikismith_forgejo::git_rules)?;
        let server = match host {
            Some(host) => format!("{}, by the rules for {}", self.location.url, host.name()),
            None => format!("{}, only for reading until `host` is set", self.location.url),
        };
        Ok(Connected { backend: Arc::new(backend), version: Arc::new(move || Ok(server.clone())) })
    }

    /// The repository stands for a folder that no disk has.
    fn top(&self) -> Option<String> {
        let url = &self.location.url;
        let repository = digest(format!("{} {}", url.server(), url.repository()));
        Some(format!("{repository}/{}", self.location.path))
    }
}
