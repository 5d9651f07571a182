// crypto_kernels.h: checksums, hashes and ciphers in the processor's own instructions.
//
// The processor's folder defines them. Each may be called only if its extension is present. Data is
// at `base` + `offset`, where the base is an array or, for native memory, NULL.
#pragma once

#include "heap/object.h"

enum extension { EXTENSION_CRC32C, EXTENSION_CARRYLESS, EXTENSION_AES, EXTENSION_SHA };

bool has_extension(enum extension extension);

// As zlib's: the value is inverted on the way in and out. Needs EXTENSION_CARRYLESS.
uint32_t kernel_crc32(uint32_t crc, const struct object *base, int64_t offset, int32_t count);
// The bare register, with no inversion.
uint32_t kernel_crc32c(uint32_t crc, const struct object *base, int64_t offset, int32_t count);

// These two take in one block of 64 bytes. `state` and `constants` are int arrays.
void kernel_sha1(struct object *state, const struct object *base, int64_t offset);
void kernel_sha256(struct object *state, const struct object *base, int64_t offset,
                   const struct object *constants);

// `keys` is AESCrypt's schedule for that direction.
void kernel_aes_encrypt(const struct object *keys, const struct object *from, int64_t from_offset,
                        struct object *to, int64_t to_offset);
void kernel_aes_decrypt(const struct object *keys, const struct object *from, int64_t from_offset,
                        struct object *to, int64_t to_offset);
// `state` and `key` are pairs of longs. Needs EXTENSION_CARRYLESS.
void kernel_ghash(struct object *state, const struct object *key, const struct object *base,
                  int64_t offset, int32_t blocks);
