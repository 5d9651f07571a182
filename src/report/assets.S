// assets.S: the files that go into every page, as C strings.

.macro asset name, path
    .globl \name
\name:
    .incbin "\path"
    .byte 0
.endm

    .section .rodata
    asset page_html, "report/page.html"
    asset page_script, "report/page.js"
    asset chart_library, CHART_LIBRARY

    .section .note.GNU-stack, "", @progbits
