//! What can stand between Wikismith and a test's server: TLS, or a SOCKS proxy. Each passes every
//! connection on to that one server, and serves until it is dropped.

use std::io;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;

pub struct Tunnel {
    pub url: String,
    _runtime: Runtime,
}

/// A certificate that is signed with its own key.
pub struct SelfSigned {
    pub pem: String,
    pub key_pem: String,
    acceptor: TlsAcceptor,
}

impl SelfSigned {
    /// `openssl req -x509` marks its certificates as those of an authority, and other tools do not.
    pub fn new(host: &str, is_authority: bool, last_year: i32) -> Self {
        let mut params = CertificateParams::new([host.to_owned()]).expect("a host's name");
        params.not_after = rcgen::date_time_ymd(last_year, 12, 31);
        if is_authority {
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        }
        let key = KeyPair::generate().expect("a key");
        let certificate = params.self_signed(&key).expect("a certificate");
        let key_pem = key.serialize_pem();
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(wikismith_remote::cryptography());
        let config =
            config.with_safe_default_protocol_versions().expect("TLS").with_no_client_auth();
        let config = config.with_single_cert(vec![certificate.der().clone()], key);
        Self {
            pem: certificate.pem(),
            key_pem,
            acceptor: Arc::new(config.expect("the key fits")).into(),
        }
    }
}

impl Tunnel {
    /// HTTPS in front of the server at `http://HOST:PORT`.
    pub fn tls(server: &str, certificate: &SelfSigned) -> Self {
        let acceptor = certificate.acceptor.clone();
        Self::start("https", server, move |client| acceptor.accept(client))
    }

    /// A SOCKS5 proxy that leads to the server at `http://HOST:PORT`, whatever it is asked for.
    pub fn socks(server: &str) -> Self {
        Self::start("socks5", server, socks_handshake)
    }

    fn start<Handshake, Stream>(
        scheme: &str,
        server: &str,
        handshake: impl Fn(TcpStream) -> Handshake + Send + 'static,
    ) -> Self
    where
        Handshake: Future<Output = io::Result<Stream>> + Send + 'static,
        Stream: AsyncRead + AsyncWrite + Unpin + Send,
    {
        let runtime = Runtime::new().expect("a runtime");
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).expect("a free port");
        let url = format!("{scheme}://{}", listener.local_addr().expect("an address"));
        let server = server.trim_start_matches("http://").to_owned();
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (client, server) = (handshake(client), server.clone());
                tokio::spawn(async move {
                    let (mut client, mut server) =
                        (client.await?, TcpStream::connect(server).await?);
                    tokio::io::copy_bidirectional(&mut client, &mut server).await
                });
            }
        });
        Self { url, _runtime: runtime }
    }
}

/// Asks for no login, and grants a request for an IPv4 address.
async fn socks_handshake(mut client: TcpStream) -> io::Result<TcpStream> {
    let [_version, methods] = client.read_u16().await?.to_be_bytes();
    client.read_exact(&mut vec![0; methods.into()]).await?;
    client.write_all(&[5, 0]).await?;
    client.read_exact(&mut [0; 10]).await?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    Ok(client)
}
