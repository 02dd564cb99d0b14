//! Text to token numbers, cut at the model's length.

use std::{borrow::Cow, fs, path::PathBuf};

use serde_json::{Map, Value, json};
use tokenizers::{EncodeOptions, TruncationParams};

use crate::{
    Error,
    checkpoint::{Checkpoint, Reading, Vocabulary},
};

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    path: PathBuf,
    reading: Reading,
    vocabulary: usize,
}

impl Tokenizer {
    pub fn load(checkpoint: &Checkpoint) -> Result<Self, Error> {
        let (Vocabulary::Tokenizer(path) | Vocabulary::WordPieces { path, .. }) = &checkpoint.vocabulary;
        let text = fs::read_to_string(path).map_err(|cause| Error::read(path, cause))?;
        let json = match checkpoint.vocabulary {
            Vocabulary::Tokenizer(_) => text,
            Vocabulary::WordPieces { lowercase, .. } => word_piece_tokenizer(&text, lowercase).to_string(),
        };
        Ok(Self {
            inner: tokenizers::from_str(&json).map_err(|cause| Error::damaged(path, cause))?,
            path: path.clone(),
            reading: checkpoint.reading,
            vocabulary: checkpoint.architecture.vocabulary,
        })
    }

    pub fn tokenize(&self, texts: &[&str]) -> Result<Vec<Vec<u32>>, Error> {
        let prepare = |text: &&str| -> String {
            let text = if self.reading.lowercase { text.to_lowercase().into() } else { Cow::from(*text) };
            text.trim().into()
        };
        let options = EncodeOptions::default()
            .without_padding()
            .with_truncation(TruncationParams::new(self.reading.max_tokens));
        let texts: Vec<String> = texts.iter().map(prepare).collect();
        let encodings =
            self.inner.encode(texts, &options).wait().map_err(|cause| Error::damaged(&self.path, cause))?;
        let checked = |ids: &[u32]| {
            let fits = !ids.is_empty() && ids.iter().all(|&id| (id as usize) < self.vocabulary);
            fits.then(|| ids.to_vec())
                .ok_or_else(|| Error::damaged(&self.path, "its tokens are not the model's"))
        };
        encodings.iter().map(|encoding| checked(encoding.ids())).collect()
    }
}

/// BERT's tokenizer around a list of word pieces, in the form of `tokenizer.json`.
fn word_piece_tokenizer(pieces: &str, lowercase: bool) -> Value {
    let vocabulary: Map<String, Value> =
        pieces.lines().zip(0..).map(|(piece, id)| (piece.into(), id.into())).collect();
    json!({
        "version": "1.0",
        "truncation": null,
        "padding": null,
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": true,
            "strip_accents": null,
            "lowercase": lowercase,
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": {
            "type": "BertProcessing",
            "cls": ["[CLS]", vocabulary.get("[CLS]")],
            "sep": ["[SEP]", vocabulary.get("[SEP]")],
        },
        "decoder": null,
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    })
}
