//! The forecast model: walks, training, back-test and explanations.
