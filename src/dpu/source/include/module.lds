/* A source program, laid out as it will lie in a DPU's space. module.h has the same addresses. */
SECTIONS {
  . = 0;
  .gw.mram.noinit (NOLOAD) : { *(.bss.gw.mram.*) }
  .gw.mram : { *(.gw.mram.*) }
  gw_mram_bytes = ABSOLUTE(ALIGN(., 8));
  ASSERT(gw_mram_bytes <= 64M, "the MRAM variables do not fit in a DPU's 64 MiB")

  . = 0x10000000;
  .gw.host : { *(.gw.host.*) }
  .data : { *(.data .data.rel .data.rel.local) }
  .bss : { *(.bss COMMON) }
  ASSERT(. <= 0x10010000, "the global variables do not fit in a DPU's 64 KiB of WRAM")

  . = 0x10100000;
  .gw.shared : {
    gw_rt = .;
    PROVIDE(gw_rt_mram = . - 0x10100000); /* only if the program uses it */
    __sys_used_mram_end = . - 0x10100000 + gw_mram_bytes;
    . += 0xa00;
    BYTE(0) /* bit 0 is the null mutex */
    *(.gw.locks)
  }
  ASSERT(SIZEOF(.gw.shared) <= 0xb00, "the program has more than a DPU's 255 locks")
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.* .data.*) }
  .got : { *(.got .got.plt) }
  .dynamic : { *(.dynamic) }

  . = 0x10180000;
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .gw.setup : { *(.gw.setup) }
  .gw.log : { *(.gw.log) }
  .dynsym : { *(.dynsym) }
  .dynstr : { *(.dynstr) }
  .gnu.hash : { *(.gnu.hash) }
  .hash : { *(.hash) }
  .rela.dyn : { *(.rela.*) }
  /DISCARD/ : { *(.eh_frame .note.*) }
}
