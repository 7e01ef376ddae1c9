//! Where the wiki's branch stands on the server.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Head {
    /// Such as `refs/heads/main`.
    pub branch: String,
    pub commit: String,
}

impl Head {
    /// Such as `main`.
    pub(crate) fn name(&self) -> &str {
        self.branch.strip_prefix("refs/heads/").unwrap_or(&self.branch)
    }
}

/// A repository's branches, as its server lists them over HTTP.
///
/// A host can fetch this list on a connection that it keeps open. Unlike `git ls-remote` that
/// starts no process, so a wiki which has not changed costs one round trip.
pub struct Branches {
    heads: Vec<Head>,
    /// The branch that `HEAD` names.
    default: Option<String>,
}

impl Branches {
    /// The request for the list, to follow the repository's URL.
    pub const REQUEST: &str = "/info/refs?service=git-upload-pack";

    /// `None` if `answer` is not in git's format.
    pub fn parse(answer: &[u8]) -> Option<Self> {
        let lines = packet_lines(answer)?;
        let head = |line: &&str| {
            let (commit, branch) = line.split('\0').next()?.trim_end().split_once(' ')?;
            let is_branch = branch.starts_with("refs/heads/") && is_object_id(commit);
            is_branch.then(|| Head { branch: branch.to_owned(), commit: commit.to_owned() })
        };
        let mut words = lines.iter().flat_map(|line| line.split([' ', '\0', '\n']));
        let default = words.find_map(|word| word.strip_prefix("symref=HEAD:")).map(str::to_owned);
        Some(Self { heads: lines.iter().filter_map(head).collect(), default })
    }

    /// Reads the output of `git ls-remote --symref`.
    pub(crate) fn from_listing(listing: &str) -> Self {
        let lines = || listing.lines().filter_map(|line| line.split_once('\t'));
        let of_head = || lines().filter(|(_, name)| *name == "HEAD").map(|(value, _)| value);
        let default = of_head().find_map(|value| value.strip_prefix("ref: "));
        let head = |(commit, name): (&str, &str)| {
            let branch = if name == "HEAD" { default? } else { name };
            let is_branch = branch.starts_with("refs/heads/") && is_object_id(commit);
            is_branch.then(|| Head { branch: branch.to_owned(), commit: commit.to_owned() })
        };
        Self { heads: lines().filter_map(head).collect(), default: default.map(str::to_owned) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    pub fn has_several(&self) -> bool {
        self.heads.len() > 1
    }

    /// `name` is such as `main`.
    pub fn named(&self, name: &str) -> Option<&Head> {
        self.heads.iter().find(|head| head.name() == name)
    }

    /// The branch that a clone would check out.
    pub fn default_branch(&self) -> Option<&Head> {
        match (&self.default, &self.heads[..]) {
            (Some(name), heads) => heads.iter().find(|head| head.branch == *name),
            // HEAD names a branch that was never made. A sole branch is the wiki all the same.
            (None, [only]) => Some(only),
            (None, _) => None,
        }
    }
}

fn is_object_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Splits git's packet format: four hex digits of length, then the line.
fn packet_lines(mut bytes: &[u8]) -> Option<Vec<&str>> {
    let mut lines = Vec::new();
    while !bytes.is_empty() {
        let length = usize::from_str_radix(str::from_utf8(bytes.get(..4)?).ok()?, 16).ok()?;
        let (packet, rest) = bytes.split_at_checked(length.max(4))?;
        lines.extend(str::from_utf8(&packet[4..]));
        bytes = rest;
    }
    Some(lines)
}
