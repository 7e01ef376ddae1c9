//! The workflow commands by which GitHub Actions annotates a file.

/// `level` is `error`, `warning` or `notice`, and `message` one line. What would end one of the
/// command's parts is percent-encoded.
pub fn command(level: &str, (path, line): (&str, usize), title: &str, message: &str) -> String {
    let file = path.replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
    format!("::{level} file={file},line={line},title={title}::{}\n", message.replace('%', "%25"))
}

/// One that is about no file.
pub fn general_warning(title: &str, message: &str) -> String {
    format!("::warning title={title}::{}\n", message.replace('%', "%25"))
}
