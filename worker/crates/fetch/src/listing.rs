//! The files that each service says it has.

use chrono::NaiveDate;
use reqwest::Url;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    FetchError,
    client::{Client, address, url},
    error::root_cause,
};

pub(crate) const ZENODO: &str = "Zenodo";
pub(crate) const PORTAL: &str = "the Open Data Portal";
/// PatentsView's tables through 2024, under CC BY 4.0.
const ZENODO_RECORD: u32 = 15_783_125;
const PAGE: usize = 100;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct RemoteFile {
    /// The record or product that it belongs to, which names its folder in the cache.
    pub collection: String,
    pub name: String,
    pub bytes: u64,
    pub url: String,
    /// In hexadecimal. The portal lists none.
    pub md5: Option<String>,
}

fn json<T: DeserializeOwned>(client: &Client, url: Url) -> Result<T, FetchError> {
    let address = address(&url);
    client.get(url, 0)?.json().map_err(|error| {
        let status =
            format!("with something other than a list of files ({})", root_cause(&error.without_url()));
        FetchError::Status { address, status }
    })
}

pub(crate) fn zenodo(client: &Client, base: &str) -> Result<Vec<RemoteFile>, FetchError> {
    #[derive(Deserialize)]
    struct Record {
        files: Vec<File>,
    }
    #[derive(Deserialize)]
    struct File {
        key: String,
        size: u64,
        checksum: String,
        links: Links,
    }
    #[derive(Deserialize)]
    struct Links {
        #[serde(rename = "self")]
        content: String,
    }
    let record: Record =
        json(client, url(&format!("{}/api/records/{ZENODO_RECORD}", base.trim_end_matches('/')))?)?;
    let files = record.files.into_iter().map(|file| RemoteFile {
        collection: format!("zenodo-{ZENODO_RECORD}"),
        name: file.key,
        bytes: file.size,
        url: file.links.content,
        md5: file.checksum.strip_prefix("md5:").map(str::to_lowercase),
    });
    Ok(files.collect())
}

/// A product's files, or those with data from `since` on.
pub(crate) fn portal(
    client: &Client,
    base: &str,
    product: &str,
    since: Option<NaiveDate>,
) -> Result<Vec<RemoteFile>, FetchError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Page {
        bulk_data_product_bag: Vec<Product>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Product {
        product_file_bag: Option<Files>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Files {
        #[serde(default)]
        file_data_bag: Vec<File>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File {
        file_name: String,
        file_size: u64,
        #[serde(rename = "fileDownloadURI")]
        uri: String,
    }
    let mut files = Vec::<RemoteFile>::new();
    loop {
        let mut url = url(&format!("{}/api/v1/datasets/products/{product}", base.trim_end_matches('/')))?;
        let paging = [("offset", files.len().to_string()), ("limit", PAGE.to_string())];
        let dates = since
            .map(|day| [("fileDataFromDate", day.to_string()), ("fileDataToDate", "2099-12-31".to_owned())]);
        url.query_pairs_mut().extend_pairs(paging).extend_pairs(dates.into_iter().flatten());
        let products = match json::<Page>(client, url) {
            Ok(page) => page.bulk_data_product_bag,
            // The portal's way of saying that nothing matches.
            Err(FetchError::NotFound(_)) => return Ok(files),
            Err(error) => return Err(error),
        };
        let known = files.len();
        for file in products
            .into_iter()
            .flat_map(|product| product.product_file_bag)
            .flat_map(|bag| bag.file_data_bag)
        {
            if files[..known].iter().all(|seen| seen.url != file.uri) {
                let collection = product.to_owned();
                files.push(RemoteFile {
                    collection,
                    name: file.file_name,
                    bytes: file.file_size,
                    url: file.uri,
                    md5: None,
                });
            }
        }
        if files.len() == known {
            return Ok(files);
        }
    }
}
