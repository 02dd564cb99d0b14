//! An inverted index of a run of documents: one tantivy segment, stored as one file.
//!
//! tantivy's own scorer is not used, because it takes its statistics from every document, and a search's
//! must come from those before its limit.

use std::{path::PathBuf, sync::Arc};

use citecast_corpus::Patent;
use citecast_shared::search::Field;
use tantivy::{
    Directory, Index, InvertedIndexReader, SegmentReader, TantivyDocument, Term,
    directory::RamDirectory,
    schema::{self, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
};

use crate::{Error, Result, library::text_of, terms::analyzer};

const ANALYZER: &str = "patent";
const TEXT: schema::Field = schema::Field::from_field_id(0);
const HASH_TABLE_BYTES: usize = 50 << 20;

pub struct WordIndex {
    words: Arc<InvertedIndexReader>,
    /// Each document's number of terms, to within a few percent.
    pub(crate) lengths: Vec<f32>,
}

impl WordIndex {
    /// Raise this when the same documents would give a different index.
    pub const VERSION: u32 = 1;

    /// What it reads of a document.
    pub fn texts(document: &Patent) -> impl Iterator<Item = &str> {
        Field::ALL.into_iter().flat_map(|field| text_of(document, field)).map(String::as_str)
    }

    pub fn build(documents: &[Patent]) -> Result<Vec<u8>> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(ANALYZER)
            .set_index_option(IndexRecordOption::WithFreqs);
        let mut schema = Schema::builder();
        schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
        let analyzers = tantivy::tokenizer::TokenizerManager::new();
        analyzers.register(ANALYZER, analyzer());
        let folder = RamDirectory::create();
        let builder = Index::builder().schema(schema.build()).tokenizers(analyzers);
        // With one segment and no threads, a document's id is its position.
        let mut writer = builder.single_segment_index_writer(folder.clone(), HASH_TABLE_BYTES)?;
        for patent in documents {
            let mut document = TantivyDocument::new();
            Self::texts(patent).for_each(|text| document.add_text(TEXT, text));
            writer.add_document(document)?;
        }
        let names =
            writer.finalize()?.load_metas()?.list_segment_files().into_iter().chain(["meta.json".into()]);
        let files: Vec<(PathBuf, Vec<u8>)> =
            names.filter_map(|name| folder.atomic_read(&name).ok().map(|content| (name, content))).collect();
        postcard::to_stdvec(&files).map_err(Error::index)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let folder = RamDirectory::create();
        for (name, content) in postcard::from_bytes::<Vec<(PathBuf, &[u8])>>(bytes).map_err(Error::index)? {
            folder.atomic_write(&name, content).map_err(Error::index)?;
        }
        let segment = Index::open(folder)?.searchable_segments()?.pop();
        let reader = SegmentReader::open(&segment.ok_or_else(|| Error::index("it is empty"))?)?;
        let norms = reader.get_fieldnorms_reader(TEXT)?;
        let lengths = (0..reader.max_doc()).map(|document| norms.fieldnorm(document) as f32).collect();
        Ok(Self { words: reader.inverted_index(TEXT)?, lengths })
    }

    pub(crate) fn holders(&self, stem: &str) -> Result<usize> {
        Ok(self.words.doc_freq(&Term::from_field_text(TEXT, stem)).map_err(Error::index)? as usize)
    }

    /// Calls `visit` with each document that has the stem, and how often.
    pub(crate) fn postings(&self, stem: &str, mut visit: impl FnMut(usize, u32)) -> Result<()> {
        let term = Term::from_field_text(TEXT, stem);
        let found =
            self.words.read_block_postings(&term, IndexRecordOption::WithFreqs).map_err(Error::index)?;
        let Some(mut blocks) = found else { return Ok(()) };
        while !blocks.docs().is_empty() {
            blocks
                .docs()
                .iter()
                .zip(blocks.freqs())
                .for_each(|(&document, &count)| visit(document as usize, count));
            blocks.advance();
        }
        Ok(())
    }
}
