//! The certificates that the user has told us to trust, in place of the system's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use wikismith_wiki::{Error, Result};

/// A file of certificates that has been read and checked.
#[derive(Debug, Clone)]
pub struct CaFile {
    path: PathBuf,
    tls: ClientConfig,
}

impl CaFile {
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable =
            |cause| Error::io(format_args!("read --ca-file {}", path.display()), &cause);
        let invalid = |cause: String| {
            let message =
                format!("--ca-file {} has no usable certificate: {cause}", path.display());
            let hint = "Give a file in PEM format, with lines such as -----BEGIN CERTIFICATE-----.";
            Error::invalid(message, hint)
        };
        let bytes = std::fs::read(path).map_err(unreadable)?;
        let pem = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let certificates: std::result::Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(pem).collect();
        let certificates = certificates.map_err(|cause| invalid(cause.to_string()))?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let chains =
            WebPkiServerVerifier::builder_with_provider(Arc::new(roots), cryptography()).build();
        let chains = chains.map_err(|cause| invalid(cause.to_string()))?;
        let tls = ClientConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .map_err(|cause| invalid(cause.to_string()))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier { chains, certificates }))
            .with_no_client_auth();
        Ok(Self { path: std::path::absolute(path).map_err(unreadable)?, tls })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn tls_config(&self) -> ClientConfig {
        self.tls.clone()
    }
}

/// The algorithms for TLS.
pub fn cryptography() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The usual checks, with one exception. `openssl req -x509` marks a self-signed certificate as an
/// authority's, and rustls refuses such a one from a server. Like git, we take it if it is itself
/// in the file.
#[derive(Debug)]
struct Verifier {
    chains: Arc<WebPkiServerVerifier>,
    certificates: Vec<CertificateDer<'static>>,
}

type Verdict<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        served: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        match self.chains.verify_server_cert(served, intermediates, name, ocsp, now) {
            // The dates are checked before the mark, and a fault in them has a kind of its own.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if self.certificates.iter().any(|trusted| trusted.as_ref() == served.as_ref()) =>
            {
                verify_server_name(&ParsedCertificate::try_from(served)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        self.chains.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        self.chains.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}
