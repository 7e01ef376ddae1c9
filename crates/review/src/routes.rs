//! Which view answers which address.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, FromRequestParts};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, any, get, post};
use axum::{Extension, RequestPartsExt, Router};
use axum_extra::extract::{Form, FormRejection, Query, QueryRejection};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use wikismith_tools::Client;
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::auth::Auth;
use crate::frame::{self, Shown, Tab};
use crate::url::{FIRST_VIEW, PATH};
use crate::views::{changes, file, folder, graph, health, history, page, proposals, search, undo};
use crate::visit::Visit;
use crate::{guard, sign_in};

const SIGN_IN_BYTES: usize = 64 << 10;
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
/// These hold nothing of any wiki, so the page that asks for the token may have them too.
const ASSETS: [(&str, &str, &str); 9] = [
    ("style.css", CSS, include_str!("../assets/style.css")),
    ("article.css", CSS, include_str!("../assets/article.css")),
    ("diff.css", CSS, include_str!("../assets/diff.css")),
    ("live.js", SCRIPT, include_str!("../assets/live.js")),
    ("forms.js", SCRIPT, include_str!("../assets/forms.js")),
    ("tabs.js", SCRIPT, include_str!("../assets/tabs.js")),
    ("ticks.js", SCRIPT, include_str!("../assets/ticks.js")),
    ("focus.js", SCRIPT, include_str!("../assets/focus.js")),
    ("icon.svg", "image/svg+xml", include_str!("../assets/icon.svg")),
];

/// The page makes one write at a time, so that a second click finds the first one's work done.
static WRITING: Mutex<()> = Mutex::new(());

/// A view takes its arguments as a type of its own.
type View<Arguments> = fn(&Visit, Arguments) -> Result<Shown>;

struct Route {
    name: &'static str,
    is_post: bool,
    handler: MethodRouter<Arc<Auth>>,
}

fn table() -> [Route; 20] {
    [
        read("changes", Tab::Changes, changes::list),
        read("change", Tab::Changes, changes::one),
        read("undo", Tab::Changes, undo::preview),
        write("undo", Tab::Changes, undo::confirm),
        read("proposals", Tab::Proposals, proposals::list),
        read("proposal", Tab::Proposals, proposals::one),
        read("selection", Tab::Proposals, proposals::selection),
        write("approve", Tab::Proposals, proposals::approve),
        write("reject", Tab::Proposals, proposals::reject),
        read("waiting", Tab::Proposals, proposals::count),
        read("pages", Tab::Pages, folder::contents),
        read("search", Tab::Pages, search::hits),
        read("page", Tab::Pages, page::rendered),
        read("source", Tab::Pages, page::source),
        read("history", Tab::Pages, history::list),
        read("compare", Tab::Pages, history::compare),
        read("graph", Tab::Pages, graph::around),
        read("file", Tab::Pages, file::show),
        read("health", Tab::Health, health::findings),
        write("fix", Tab::Health, health::fix),
    ]
}

/// The name of each view, with whether it takes a POST.
pub fn views() -> impl Iterator<Item = (&'static str, bool)> {
    table().into_iter().map(|route| (route.name, route.is_post))
}

pub fn router(auth: Auth) -> Router {
    let (auth, path) = (Arc::new(auth), |name: &str| format!("{PATH}/{name}"));
    let first = || get(async || Redirect::to(&format!("{PATH}/{FIRST_VIEW}")));
    let await_form = || from_fn_with_state(Arc::clone(&auth), guard::await_form);
    let views = table()
        .into_iter()
        .fold(Router::new(), |routes, one| routes.route(&path(one.name), one.handler));
    let views = views
        .route(PATH, first())
        .route(&path(""), first())
        .route(&path("{other}"), any(no_such_view))
        .method_not_allowed_fallback(no_such_view)
        .route_layer(await_form())
        .route_layer(from_fn_with_state(Arc::clone(&auth), sign_in::require));
    let signing = Router::new()
        .route(&path("sign-in"), first().post(sign_in::sign_in))
        .route(&path("sign-out"), first().post(sign_in::sign_out))
        .route_layer(await_form())
        .route_layer(DefaultBodyLimit::max(SIGN_IN_BYTES));
    let with_asset = |routes: Router<_>, (name, kind, text): (&str, &'static str, &'static str)| {
        routes.route(&path(name), get(async move || ([(CONTENT_TYPE, kind)], text)))
    };
    let all = ASSETS.into_iter().fold(views.merge(signing), with_asset);
    all.route_layer(from_fn_with_state(Arc::clone(&auth), guard::check_origin)).with_state(auth)
}

/// A view that only reads, with its arguments in the address.
fn read<A: DeserializeOwned + Send + 'static>(
    name: &'static str,
    tab: Tab,
    view: View<A>,
) -> Route {
    let handler =
        async move |visit: Visit, arguments: std::result::Result<Query<A>, QueryRejection>| {
            answer(visit, tab, move |visit| view(visit, arguments.map_err(unreadable)?.0)).await
        };
    Route { name, is_post: false, handler: get(handler) }
}

/// Only a POST writes. Its arguments are in its form.
fn write<A: DeserializeOwned + Send + 'static>(
    name: &'static str,
    tab: Tab,
    view: View<A>,
) -> Route {
    let handler = async move |visit: Visit, form: std::result::Result<Form<A>, FormRejection>| {
        let in_turn = move |visit: &Visit| {
            let _turn = WRITING.lock();
            view(visit, form.map_err(unreadable)?.0)
        };
        answer(visit, tab, in_turn).await
    };
    Route { name, is_post: true, handler: post(handler) }
}

/// A view blocks, so it gets a thread of its own.
async fn answer(
    visit: Visit,
    tab: Tab,
    view: impl FnOnce(&Visit) -> Result<Shown> + Send + 'static,
) -> Response {
    let run = move || frame::around(&visit, tab, view(&visit));
    tokio::task::spawn_blocking(run).await.unwrap_or_else(|_| {
        let hint = "This is a fault in Wikismith; please report it.";
        frame::refusal(StatusCode::INTERNAL_SERVER_ERROR, "This view failed unexpectedly", hint)
    })
}

async fn no_such_view(visit: Visit) -> Response {
    let error =
        Error::new(ErrorKind::NotFound, "There is no such view", "Choose one of the four above.");
    answer(visit, Tab::Changes, |_| Err(error)).await
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("This request cannot be read. {cause}"), "Go back, and follow a link.")
}

impl FromRequestParts<Arc<Auth>> for Visit {
    type Rejection = Response;

    async fn from_request_parts(
        parts: &mut Parts,
        auth: &Arc<Auth>,
    ) -> std::result::Result<Self, Response> {
        let Extension(client) =
            parts.extract::<Extension<Client>>().await.map_err(IntoResponse::into_response)?;
        let Query(common) = parts.extract().await.map_err(|cause: QueryRejection| {
            let error = unreadable(cause);
            frame::refusal(StatusCode::BAD_REQUEST, &error.message, &error.hint.to_string())
        })?;
        Ok(Self::new(Arc::clone(&auth.app), client, common))
    }
}
