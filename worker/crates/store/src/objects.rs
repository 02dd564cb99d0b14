//! The object store: a folder or S3.

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::{
    ClientOptions, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey},
    local::LocalFileSystem,
    path::Path,
    prefix::PrefixStore,
};

use crate::{Error, Location, Result, Store, cache::Cache};

#[derive(Clone)]
pub(crate) struct Objects {
    pub store: Arc<dyn ObjectStore>,
    /// For messages.
    pub name: String,
    /// It was named with `--store`, so other machines may use it.
    is_shared: bool,
    /// Only S3 has one.
    pub cache: Option<Cache>,
}

impl Objects {
    pub fn at(location: &Location) -> Result<Self> {
        let Some(url) = location.objects.as_deref() else {
            return Self::folder(location.folder.join("artefacts"), false);
        };
        match url.split_once("://") {
            None => Self::folder(url.into(), true),
            Some(("file", path)) => Self::folder(path.into(), true),
            Some(("s3", rest)) if !rest.is_empty() && !rest.contains(['@', '?']) => {
                let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                Ok(Self {
                    store: Arc::new(PrefixStore::new(s3(bucket)?, prefix)),
                    name: url.trim_end_matches('/').to_owned(),
                    is_shared: true,
                    cache: Some(Cache::new(location.folder.join("cache/artefacts"))),
                })
            }
            Some(_) => Err(Error::Location("--store takes s3://bucket, s3://bucket/prefix or a folder")),
        }
    }

    fn folder(folder: PathBuf, is_shared: bool) -> Result<Self> {
        fs::create_dir_all(&folder).map_err(|cause| Error::Folder { folder: folder.clone(), cause })?;
        // Without fsync, a power cut could leave a pointer to files that never reached the disk.
        let store = LocalFileSystem::new_with_prefix(&folder)?.with_fsync(true).with_automatic_cleanup(true);
        Ok(Self { store: Arc::new(store), name: folder.display().to_string(), is_shared, cache: None })
    }
}

/// Without keys the client would ask a cloud's metadata service, and without an endpoint it would send
/// the patents to Amazon, so both are required.
fn s3(bucket: &str) -> Result<AmazonS3> {
    use AmazonS3ConfigKey::{AccessKeyId, Endpoint, S3Endpoint, SecretAccessKey};

    let builder = AmazonS3Builder::from_env();
    let setting = |key| builder.get_config_value(&key).filter(|value| !value.is_empty());
    let (Some(endpoint), Some(_), Some(_)) =
        (setting(S3Endpoint).or(setting(Endpoint)), setting(AccessKeyId), setting(SecretAccessKey))
    else {
        return Err(Error::Location(
            "an S3 store needs the variables AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        ));
    };
    if endpoint.contains('@') || !(endpoint.starts_with("http://") || endpoint.starts_with("https://")) {
        return Err(Error::Location(
            "AWS_ENDPOINT_URL takes http://host:port or https://host, with no password",
        ));
    }
    // The default of 30 s for a whole request is too short for an encoder's weights.
    let client = ClientOptions::new().with_timeout(Duration::from_secs(600)).with_allow_http(true);
    let retry = RetryConfig { max_retries: 5, retry_timeout: Duration::from_secs(30), ..Default::default() };
    Ok(builder.with_bucket_name(bucket).with_client_options(client).with_retry(retry).build()?)
}

impl Store {
    pub fn check_objects(&self) -> Result<()> {
        self.probe("artefact store", self.objects.store.list_with_delimiter(None))
    }

    /// Whether other machines may read these artefacts.
    pub fn is_shared(&self) -> bool {
        self.objects.is_shared
    }

    /// The folder or URL of the artefacts.
    pub fn artefacts(&self) -> &str {
        &self.objects.name
    }

    pub(crate) fn put(&self, location: &Path, content: Bytes) -> Result<()> {
        self.wait(self.objects.store.put(location, content.into())).map(drop)
    }

    /// Leaves what is there, on S3. A folder would need hard links for that, which some file systems lack.
    pub(crate) fn put_first(&self, location: &Path, content: Bytes) -> Result<()> {
        let mode = if self.objects.cache.is_some() { PutMode::Create } else { PutMode::Overwrite };
        match self.wait(self.objects.store.put_opts(location, content.into(), mode.into())) {
            Err(Error::Objects(object_store::Error::AlreadyExists { .. })) => Ok(()),
            other => other.map(drop),
        }
    }

    pub(crate) fn fetch(&self, location: &Path) -> Result<Option<Bytes>> {
        self.wait(async {
            match self.objects.store.get(location).await {
                Ok(found) => found.bytes().await.map(Some),
                Err(object_store::Error::NotFound { .. }) => Ok(None),
                Err(other) => Err(other),
            }
        })
    }

    pub(crate) fn delete(&self, location: &Path) -> Result<()> {
        match self.wait(self.objects.store.delete(location)) {
            Err(Error::Objects(object_store::Error::NotFound { .. })) => Ok(()),
            other => other,
        }
    }

    pub(crate) fn objects_under(&self, folder: &str) -> Result<Vec<ObjectMeta>> {
        self.wait(async { self.objects.store.list(Some(&folder.into())).try_collect::<Vec<_>>().await })
    }
}
