//! Texts in, unit vectors out.

use std::{
    collections::HashMap,
    fs::File,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use citecast_device::{Device, kernels::Precision, normalize};

use crate::{Error, checkpoint::Checkpoint, engine::Engine, tokenizer::Tokenizer};

/// Raise this when the same files would give different vectors.
const VERSION: u32 = 1;

/// Texts are tokenized this many at a time, which bounds the memory that their tokens take.
const WINDOW: usize = 32_768;

pub struct Encoder {
    name: String,
    fingerprint: String,
    checkpoint: Checkpoint,
    precision: Precision,
    device: Device,
    loaded: Mutex<Option<Arc<(Tokenizer, Engine)>>>,
}

impl Encoder {
    /// Finds the model in a folder, in the hub's cache or on the hub. Its weights load at the first use.
    pub fn open(name_or_folder: &str, precision: Precision, device: Device) -> Result<Self, Error> {
        let checkpoint = Checkpoint::find(name_or_folder)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("bert {VERSION} {precision}").as_bytes());
        for path in &checkpoint.files {
            File::open(path)
                .and_then(|file| hasher.update_reader(file))
                .map_err(|cause| Error::read(path, cause))?;
        }
        let fingerprint = hasher.finalize().to_string();
        Ok(Self {
            name: name_or_folder.into(),
            fingerprint,
            checkpoint,
            precision,
            device,
            loaded: Mutex::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every file that decides the vectors. The first lies at the top of the model's folder.
    pub fn files(&self) -> &[PathBuf] {
        &self.checkpoint.files
    }

    pub fn dim(&self) -> usize {
        self.checkpoint.architecture.width
    }

    /// Changes with the model's files and the precision, but not with where they lie or the device.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// A unit vector for each text, row-major. A text's vector does not depend on the other texts.
    ///
    /// `progress` hears how many texts are done, and of how many.
    pub fn encode(
        &self,
        texts: &[impl AsRef<str> + Sync],
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<Vec<f32>, Error> {
        self.encode_texts(&texts.iter().map(AsRef::as_ref).collect::<Vec<_>>(), progress)
    }

    fn encode_texts(&self, texts: &[&str], progress: &(dyn Fn(u64, u64) + Sync)) -> Result<Vec<f32>, Error> {
        // Continuations repeat their parent's title and abstract, so each distinct text is read once.
        let mut places = HashMap::<&str, Vec<usize>>::new();
        texts.iter().enumerate().for_each(|(at, text)| places.entry(text).or_default().push(at));
        let mut distinct: Vec<_> = places.into_iter().collect();
        distinct.sort_unstable_by_key(|(_, places)| places[0]);

        let dim = self.dim();
        let mut vectors = vec![0.0; texts.len() * dim];
        let done = Mutex::new(0);
        for window in distinct.chunks(WINDOW) {
            let (tokenizer, engine) = &*self.load()?;
            let sequences = tokenizer.tokenize(&window.iter().map(|(text, _)| *text).collect::<Vec<_>>())?;
            let mut found = engine.run(&sequences, &|members| {
                let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
                *done += members.iter().map(|&member| window[member].1.len() as u64).sum::<u64>();
                progress(*done, texts.len() as u64);
            });
            for (vector, (_, places)) in found.chunks_exact_mut(dim).zip(window) {
                if !normalize(vector) {
                    return Err(Error::NotFinite { name: self.name.clone(), number: places[0] + 1 });
                }
                places.iter().for_each(|place| vectors[place * dim..][..dim].copy_from_slice(vector));
            }
        }
        Ok(vectors)
    }

    fn load(&self) -> Result<Arc<(Tokenizer, Engine)>, Error> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = &*loaded {
            return Ok(loaded.clone());
        }
        let tokenizer = Tokenizer::load(&self.checkpoint)?;
        let engine = Engine::load(&self.checkpoint, self.precision, self.device)?;
        Ok(loaded.insert(Arc::new((tokenizer, engine))).clone())
    }
}
