//! Every route, under the least role that may use it. The router and the OpenAPI document are both made here.

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::header::CONTENT_TYPE,
    middleware::{from_fn, from_fn_with_state, map_response},
    routing::get,
};
use citecast_shared::{access::Role, api};
use tower_http::{CompressionLevel, compression::CompressionLayer};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Server, assets, caller, cases, desk, downloads, errors, guard, health, jobs, limits, openapi, search,
    sign_in, telemetry,
};

type Routes = OpenApiRouter<Server>;

fn anyone() -> Routes {
    Routes::default().routes(routes!(sign_in::session, sign_in::sign_in, sign_in::sign_out))
}

fn viewer() -> Routes {
    Routes::default()
        .routes(routes!(desk::status))
        .routes(routes!(desk::overview))
        .routes(routes!(desk::shortlist))
        .routes(routes!(desk::patent))
        .routes(routes!(desk::record))
        .routes(routes!(desk::neighbourhood))
        .routes(routes!(desk::explanation))
        .routes(routes!(desk::later))
        .routes(routes!(desk::percentiles))
        .routes(routes!(desk::contrast))
        .routes(routes!(desk::map))
        .routes(routes!(desk::decisions))
        .routes(routes!(desk::lists))
        .routes(routes!(desk::portfolio))
        .routes(routes!(downloads::csv))
        .routes(routes!(downloads::xlsx))
        .routes(routes!(downloads::json))
        .routes(routes!(downloads::bundle))
        .routes(routes!(search::find))
        .routes(routes!(search::chart))
        .routes(routes!(search::invention_graph))
        .routes(routes!(search::list_classifiers))
        .routes(routes!(search::classifier))
        .routes(routes!(search::categories))
        .routes(routes!(cases::list_cases))
        .routes(routes!(cases::case))
        .routes(routes!(cases::record_csv))
        .routes(routes!(cases::record_xlsx))
        .routes(routes!(jobs::list))
        .routes(routes!(jobs::job))
        .routes(routes!(jobs::bundle))
        .routes(routes!(jobs::workers))
}

fn reviewer() -> Routes {
    Routes::default()
        .routes(routes!(desk::merge_decisions))
        .routes(routes!(desk::save_list))
        .routes(routes!(cases::open_case))
        .routes(routes!(cases::change_case, cases::delete_case))
        .routes(routes!(cases::find_for_case))
        .routes(routes!(search::open_classifier))
        .routes(routes!(search::delete_classifier))
        .routes(routes!(search::label))
        .routes(routes!(search::label_from_file))
        .routes(routes!(search::apply))
}

fn admin() -> Routes {
    Routes::default()
        .routes(routes!(jobs::submit))
        .routes(routes!(jobs::cancel))
        .routes(routes!(jobs::rejected))
        .routes(routes!(sign_in::tokens, sign_in::issue_token))
        .routes(routes!(sign_in::revoke_token))
}

pub fn router(server: Server) -> Router {
    let allow = |role, mut routes: Routes| {
        openapi::require(routes.get_openapi_mut(), role);
        routes.route_layer(from_fn_with_state((server.clone(), role), caller::require))
    };
    let api = anyone()
        .merge(allow(Role::Viewer, viewer()))
        .merge(allow(Role::Reviewer, reviewer()))
        .merge(allow(Role::Admin, admin()))
        .layer(DefaultBodyLimit::max(limits::MAX_JSON_BYTES))
        .layer(from_fn(limits::refuse_long_json))
        // An upload has a limit of its own.
        .merge(allow(Role::Admin, Routes::default().routes(routes!(jobs::upload))));
    let (router, document) = Routes::default()
        .nest(api::ROOT, api)
        .routes(routes!(health::ready))
        .merge(allow(Role::Viewer, Routes::default().routes(routes!(telemetry::metrics))))
        .layer(from_fn_with_state(server.clone(), limits::admit))
        // A busy server is still alive.
        .routes(routes!(health::alive))
        .split_for_parts();
    let document = ([(CONTENT_TYPE, "application/json")], openapi::finish(document));
    router
        .route(&format!("{}/openapi.json", api::ROOT), get(document))
        .fallback(get(assets::file))
        .layer(from_fn_with_state(server.sign_in, guard::own_pages_only))
        .layer(from_fn_with_state(server.clone(), telemetry::record))
        .layer(from_fn(limits::linger))
        .layer(map_response(errors::as_json))
        .layer(map_response(guard::protect))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .with_state(server)
}
