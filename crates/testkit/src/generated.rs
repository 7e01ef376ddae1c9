//! A generated wiki whose words are spread like those of English.

use std::path::Path;

const PAGE_BYTES: usize = 3_000;
const VOCABULARY: usize = 50_000;
const COMMONEST: &str = "the of and to a in is that it for was on are as with be at by this have from or one had not \
    but what all were when we there can an your which their if do will each about how up out them then many some so \
    these would other into has more two like see time could no make than first been its who now people my made over";
const ENDINGS: [&str; 8] = ["", "", "", "", "s", "ed", "ing", "ly"];

pub struct Generator {
    words: Vec<String>,
    /// The running sum of Zipf's law: the word of rank r has the weight 1/r.
    sums: Vec<f64>,
    random: fastrand::Rng,
}

impl Default for Generator {
    fn default() -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut words: Vec<String> = COMMONEST.split(' ').map(String::from).collect();
        while words.len() < VOCABULARY {
            let syllables = if words.len() < 2_000 { 2 } else { 3 };
            let letters =
                ["bcdfghklmnprstvw", "aeiou"].repeat(syllables).into_iter().chain(["bdgklmnprt"]);
            let stem: String = letters
                .map(|choice| random.choice(choice.chars().collect::<Vec<_>>()).unwrap())
                .collect();
            words.push(stem + ENDINGS[random.usize(..ENDINGS.len())]);
        }
        let sums = (1..=VOCABULARY).scan(0.0, |sum, rank| {
            *sum += 1.0 / rank as f64;
            Some(*sum)
        });
        Self { words, sums: sums.collect(), random }
    }
}

impl Generator {
    pub fn words(&mut self, count: usize) -> String {
        let mut word = || {
            let point = self.random.f64() * self.sums[VOCABULARY - 1];
            self.sums.partition_point(|&sum| sum < point)
        };
        (0..count).map(|_| &*self.words[word()]).collect::<Vec<_>>().join(" ")
    }

    /// About 3 KB in the sections `part-0`, `part-1` and so on, with links to pages below `pages`.
    pub fn content(&mut self, pages: usize) -> String {
        let mut text = String::new();
        for part in 0.. {
            let link = self.random.usize(..pages);
            text += &format!(
                "## Part {part}\n\n{}. {}.\n\n{}, see [[page-{link}]].\n\n",
                self.words(30),
                self.words(30),
                self.words(50)
            );
            if text.len() > PAGE_BYTES - 400 {
                break;
            }
        }
        text
    }

    /// Writes `page-0.md` and so on in the format of RCS.
    pub fn write_wiki(&mut self, folder: &Path, pages: usize) {
        std::fs::create_dir_all(folder).unwrap();
        for n in 0..pages {
            let (title, tag, date) =
                (format!("{} {n}", self.words(3)), self.words(1), "2026-01-31T09:05:00.123Z");
            let text = format!(
                "---\ntitle: \"{title}\"\ntags: [\"{tag}\"]\ncreated: {date}\nupdated: {date}\nsources: []\nlinks: []\n\
                category: reference\nconfidence: medium\nschemaVersion: 1\n---\n\n# {title}\n\n{}",
                self.content(pages)
            );
            std::fs::write(folder.join(format!("page-{n}.md")), text).unwrap();
        }
    }
}
