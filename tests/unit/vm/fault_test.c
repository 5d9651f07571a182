// The encodings are those of the GNU assembler.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "jit/x64/fault.h"

#define HAS_ITS_LENGTH(bytes) \
    assert_int_equal(memory_instruction_bytes((const uint8_t *)(bytes)), sizeof(bytes) - 1)

static void instructions_have_their_lengths(UNUSED void **state) {
    HAS_ITS_LENGTH("\x8b\x03");                         // mov eax,dword ptr [rbx]
    HAS_ITS_LENGTH("\x4d\x8b\x45\x00");                 // mov r8,qword ptr [r13+0x0]
    HAS_ITS_LENGTH("\x48\x8b\x44\x24\x08");             // mov rax,qword ptr [rsp+0x8]
    HAS_ITS_LENGTH("\x0f\xb6\x84\x4b\x00\x10\x00\x00"); // movzx eax,byte ptr [rbx+rcx*2+0x1000]
    HAS_ITS_LENGTH("\x0f\xbf\x04\xcd\x10\x00\x00\x00"); // movsx eax,word ptr [rcx*8+0x10]
    HAS_ITS_LENGTH("\x8b\x05\x10\x00\x00\x00");         // mov eax,dword ptr [rip+0x10]
    HAS_ITS_LENGTH("\xc6\x00\x07");                     // mov byte ptr [rax],0x7
    HAS_ITS_LENGTH("\x66\x41\xc7\x41\x01\x2c\x01");     // mov word ptr [r9+0x1],0x12c
    HAS_ITS_LENGTH(
        "\x48\xc7\x04\x18\xff\xff\xff\xff");    // mov qword ptr [rax+rbx*1],0xffffffffffffffff
    HAS_ITS_LENGTH("\x83\x00\x01");             // add dword ptr [rax],0x1
    HAS_ITS_LENGTH("\x81\x38\xe8\x03\x00\x00"); // cmp dword ptr [rax],0x3e8
    HAS_ITS_LENGTH("\xf6\x00\x01");             // test byte ptr [rax],0x1
    HAS_ITS_LENGTH("\xf7\x18");                 // neg dword ptr [rax]
    HAS_ITS_LENGTH("\x69\x03\xe8\x03\x00\x00"); // imul eax,dword ptr [rbx],0x3e8
    HAS_ITS_LENGTH("\xf0\x4d\x0f\xb1\x1c\x02"); // lock cmpxchg qword ptr [r10+rax*1],r11
    HAS_ITS_LENGTH("\x0f\xba\x20\x03");         // bt dword ptr [rax],0x3
    HAS_ITS_LENGTH("\xf2\x44\x0f\x10\x48\x08"); // movsd xmm9,qword ptr [rax+0x8]
    HAS_ITS_LENGTH("\xc5\xfe\x6f\x00");         // vmovdqu ymm0,ymmword ptr [rax]
    HAS_ITS_LENGTH("\xc4\xc2\x75\x40\x40\x20"); // vpmulld ymm0,ymm1,ymmword ptr [r8+0x20]
    HAS_ITS_LENGTH("\x66\x0f\x3a\x0b\x00\x01"); // roundsd xmm0,qword ptr [rax],0x1
    HAS_ITS_LENGTH("\x0f\x38\xf0\x03");         // movbe eax,dword ptr [rbx]
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(instructions_have_their_lengths)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
