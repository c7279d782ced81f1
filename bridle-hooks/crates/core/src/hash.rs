//! Hash functions.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use sha2::{Digest, Sha256};

/// A fast hash that is not collision resistant. It is stable across processes of one build only.
pub fn compute_hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// The SHA-256 digest of `content`, in lowercase hexadecimal.
pub fn compute_sha256(content: &str) -> String {
    base16ct::lower::encode_string(&Sha256::digest(content))
}
