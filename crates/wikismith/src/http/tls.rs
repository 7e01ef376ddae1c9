//! The server's own certificate.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;
use wikismith_wiki::{Error, Result};

#[derive(Debug, clap::Args)]
#[group(id = "tls_flags")]
pub struct Flags {
    /// Serve HTTPS with the certificate in this PEM file, followed by its chain
    #[arg(long, env = "WIKISMITH_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The PEM file of that certificate's private key
    #[arg(long, env = "WIKISMITH_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl Flags {
    /// `None` for plain HTTP.
    pub fn acceptor(&self) -> Result<Option<TlsAcceptor>> {
        let Some((cert, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) else {
            return Ok(None);
        };
        let invalid = |cause: String| {
            let hint = "Give a certificate and its key in PEM format, the key without a password.";
            Error::invalid(format!("Cannot serve TLS: {cause}"), hint)
        };
        let chain: std::result::Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(&read(cert)?).collect();
        let chain = chain.ok().filter(|chain| !chain.is_empty());
        let chain = chain
            .ok_or_else(|| invalid(format!("--tls-cert {} has no certificate", cert.display())))?;
        let key = PrivateKeyDer::from_pem_slice(&read(key)?)
            .map_err(|_| invalid(format!("--tls-key {} has no usable key", key.display())))?;
        let config = ServerConfig::builder_with_provider(wikismith_remote::cryptography())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|cause| {
                invalid(format!("the key and the certificate do not make a pair ({cause})"))
            })?;
        Ok(Some(Arc::new(config).into()))
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(path)
        .map_err(|cause| Error::io(format_args!("read {}", path.display()), &cause))?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}
