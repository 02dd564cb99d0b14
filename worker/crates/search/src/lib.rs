//! Prior-art search, invention graphs and the user's own classifiers.
