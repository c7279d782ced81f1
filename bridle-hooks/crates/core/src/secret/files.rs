//! The table of secret files.

use std::sync::LazyLock;

use super::credentials::has_credential_assignment;

/// One category of secret file. Each string field is a space-separated list in lower case.
struct SecretPattern {
    /// `name` or `directory/name`, at any depth. `*` and `?` are the only wildcards.
    globs: &'static str,
    /// Globs for file names that match `globs` and are not secret.
    except_globs: &'static str,
    /// Name parts, delimited by `.`, `-` or `_`, that mark a file as not secret.
    except_parts: &'static str,
    /// Whether the file is secret only if its content assigns a credential.
    depends_on_content: bool,
}

impl SecretPattern {
    const fn new(globs: &'static str) -> Self {
        Self { globs, except_globs: "", except_parts: "", depends_on_content: false }
    }
}

const SECRET_PATTERNS: &[SecretPattern] = &[
    // Dotenv files.
    SecretPattern::new(".env .env.local .env.production .env.* .env-* .env_* .dev.vars"),
    SecretPattern { except_globs: "process.env import.meta.env", ..SecretPattern::new("*.env") },
    SecretPattern {
        except_globs: "*.json *.yaml *.yml *.toml *.sh *.txt *.log",
        ..SecretPattern::new("*.env.*")
    },
    // Private keys.
    SecretPattern::new("?*.key ?*.p8 ?*.p12 ?*.pfx ?*.ppk ?*.jks ?*.keystore *key*.pem"),
    SecretPattern {
        except_parts: "cert certs certificate certificates crt chain fullchain ca cacert rootca \
                       root roots bundle csr crl dhparam dhparams intermediate",
        ..SecretPattern::new("*.pem")
    },
    SecretPattern {
        except_globs: "*.*",
        ..SecretPattern::new(
            "*private?key *privatekey *privkey *_rsa *_ed25519 *_ecdsa *deploy?key",
        )
    },
    SecretPattern::new(
        "*private?key.txt *privatekey.txt *privkey.txt *private?key.der *privatekey.der \
         *privkey.der *private?key.asc *privatekey.asc *privkey.asc *private.asc *secret.asc \
         *secret-key.asc",
    ),
    SecretPattern::new("id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key age/keys.txt"),
    SecretPattern {
        except_globs: "config* known_hosts* authorized_keys* allowed_signers*",
        ..SecretPattern::new(".ssh/?*")
    },
    // Credential stores.
    SecretPattern::new(
        ".netrc _netrc .git-credentials .pgpass .vault-token .aws/credentials .gem/credentials \
         .cargo/credentials* .claude/.credentials.json application_default_credentials.json \
         serviceaccount*.json service?account*.json",
    ),
    // Configuration files, which often contain no credential.
    SecretPattern {
        depends_on_content: true,
        ..SecretPattern::new(
            ".npmrc .yarnrc .yarnrc.yml .pypirc .my.cnf .s3cfg .terraformrc .composer/auth.json \
             .docker/config.json .kube/config gh/hosts.yml",
        )
    },
];

/// Name parts that mark a template or a public key.
const SHAREABLE_PARTS: &str = "example examples sample samples template templates tmpl tpl dist \
                               default defaults schema pub public pubkey j2";

/// Name parts that mark an encrypted file if they follow a dot. `age.key` is not encrypted.
pub const ENCRYPTED_PARTS: &str = "enc encrypted gpg age sops vault";

/// Extensions of source code and prose.
const SOURCE_EXTENSIONS: &str = "ts tsx js jsx mjs cjs py rb go rs md mdx html d snap";

const BACKUP_SUFFIXES: [&str; 4] = [".bak", ".old", ".orig", ".backup"];

/// No file system allows a longer file name.
const MAX_NAME_BYTES: usize = 255;

/// Each glob of [`SECRET_PATTERNS`] as its directory, its name and its row.
static GLOBS: LazyLock<Vec<(&str, &str, &SecretPattern)>> = LazyLock::new(|| {
    let globs = SECRET_PATTERNS.iter().flat_map(|row| {
        row.globs.split(' ').map(move |glob| {
            let (directory, name) = glob.split_once('/').unwrap_or(("", glob));
            (directory, name, row)
        })
    });
    globs.collect()
});

/// Whether `path` names a dotenv file, a private key or a credential store, regardless of content.
///
/// Templates, public keys and certificates are not secret.
pub fn is_secret(path: &str) -> bool {
    matches_secret_pattern(path, false)
}

/// Whether `path` names a configuration file, such as `.npmrc`, that is secret only if it contains
/// a credential.
pub fn may_contain_credentials(path: &str) -> bool {
    matches_secret_pattern(path, true)
}

/// Whether the file at `path` is secret, given that its text is `content`.
pub fn is_secret_with_content(path: &str, content: &str) -> bool {
    is_secret(path) || may_contain_credentials(path) && has_credential_assignment(content)
}

/// Globs that match every secret file at any depth, once a backup suffix is removed.
/// Those with a wildcard also match templates.
pub fn list_globs() -> impl Iterator<Item = &'static str> {
    SECRET_PATTERNS.iter().flat_map(|row| row.globs.split(' '))
}

/// The globs without a wildcard that match only secret files.
pub fn list_exact_names() -> impl Iterator<Item = &'static str> {
    list_globs().filter(|glob| !has_wildcard(glob) && is_secret(glob))
}

fn matches_secret_pattern(path: &str, depends_on_content: bool) -> bool {
    let mut components = path.rsplit('/');
    let name = components.next().filter(|name| name.len() <= MAX_NAME_BYTES).unwrap_or_default();
    let parent = components.next().unwrap_or_default();
    let name = name.to_ascii_lowercase();
    let name = (BACKUP_SUFFIXES.iter())
        .fold(name.trim_end_matches('~'), |name, suffix| name.trim_suffix(suffix));
    GLOBS.iter().any(|&(directory, glob, row)| {
        row.depends_on_content == depends_on_content
            && (directory.is_empty() || directory == parent)
            && matches_glob(glob, name)
            && !row.except_globs.split(' ').any(|except| matches_glob(except, name))
            && !has_part(name, row.except_parts)
            && !(has_wildcard(glob) && is_shareable(name))
    })
}

fn has_wildcard(glob: &str) -> bool {
    glob.contains(['*', '?'])
}

fn is_listed(list: &str, item: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == item)
}

fn has_part(name: &str, parts: &str) -> bool {
    name.split(['.', '-', '_']).any(|part| is_listed(parts, part))
}

fn is_shareable(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_encrypted = name.split('.').skip(1).any(|part| is_listed(ENCRYPTED_PARTS, part));
    has_part(name, SHAREABLE_PARTS) && !name.contains("example.com")
        || is_encrypted && extension != "key"
        || is_listed(SOURCE_EXTENSIONS, extension)
}

/// Whether `glob`, whose only wildcards are `*` and `?`, matches all of `name`.
pub fn matches_glob(glob: &str, name: &str) -> bool {
    let (glob, name) = (glob.as_bytes(), name.as_bytes());
    // The last byte rejects most names without a scan.
    if !matches!(glob.last(), Some(b'*' | b'?')) && glob.last() != name.last() {
        return false;
    }
    let (mut glob_index, mut name_index, mut last_star) = (0, 0, None);
    while name_index < name.len() {
        match (glob.get(glob_index), last_star) {
            (Some(b'*'), _) => {
                glob_index += 1;
                last_star = Some((glob_index, name_index));
            }
            (Some(&byte), _) if byte == b'?' || byte == name[name_index] => {
                (glob_index, name_index) = (glob_index + 1, name_index + 1);
            }
            (_, Some((after_star, start))) => {
                (glob_index, name_index) = (after_star, start + 1);
                last_star = Some((glob_index, name_index));
            }
            (_, None) => return false,
        }
    }
    glob[glob_index..].iter().all(|&byte| byte == b'*')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classifies_secret_files_by_name() {
        let secret = ".env a/.ENV.Local .env-prod prod.env app.env.bak a.key~ age.key tls.pem \
            cert-key.pem github_ed25519 private_key x/age/keys.txt .ssh/work .netrc.old \
            service-account.json application_default_credentials.json example.com.key";
        for path in secret.split(' ') {
            assert!(is_secret(path), "{path}");
        }
        let readable = ".env.example .envrc process.env app.env.json .key fullchain.pem id_rsa.pub \
            .ssh/config .ssh/ keys.txt private_key.py .env.vault .npmrc config.private_key";
        for path in readable.split(' ') {
            assert!(!is_secret(path), "{path}");
        }
    }

    #[test]
    fn a_configuration_file_is_secret_only_with_a_credential() {
        for (path, content, expected) in [
            (".npmrc", "//r.example/:_authToken=FAKE\n", true),
            (".npmrc", "_auth = RkFLRQ==\n", true),
            (".npmrc", "registry=https://me:FAKE@r.example/\n", true),
            (".npmrc", "//r.example/:_authToken=${NPM_TOKEN}\nalways-auth=true\n", false),
            (".npmrc", "engine-strict=true\n_authToken=\nsave-exact=true\n", false),
            (".pypirc", "[pypi]\nusername = __token__\npassword = fake\n", true),
            (".pypirc", "[pypi]\nusername = __token__\n", false),
            (".docker/config.json", r#"{"auths": {"r": {"auth": "RkFLRQ=="}}}"#, true),
            (".docker/config.json", r#"{"auths": {}, "credsStore": "desktop"}"#, false),
            ("notes.txt", "password = fake\n", false),
        ] {
            assert_eq!(is_secret_with_content(path, content), expected, "{path}: {content}");
        }
    }
}
