#define _GNU_SOURCE
#include "redirect.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
#elif defined(__aarch64__)
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
#else
#error "gofilter runs on x86-64 and arm64"
#endif

typedef struct {
    const char *prefix;
    const gf_redirection *redirections;
    size_t count;
    int changed;
} request;

typedef struct {
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    // The pages that the linker has made read-only.
    uintptr_t sealed_start, sealed_end;
} library;

static uintptr_t page_of(uintptr_t address) {
    return address & -(uintptr_t)sysconf(_SC_PAGESIZE);
}

static uintptr_t entry(const library *l, Elf64_Sxword tag) {
    for (const Elf64_Dyn *d = l->dynamic; d->d_tag != DT_NULL; d++) {
        if (d->d_tag == tag) {
            return d->d_un.d_val;
        }
    }
    return 0;
}

// glibc has added the base to these addresses, and musl has not.
static const void *table(const library *l, Elf64_Sxword tag) {
    uintptr_t address = entry(l, tag);
    return (const void *)(address < l->base ? address + l->base : address);
}

static bool store(const library *l, uintptr_t slot, void *value) {
    void *page = (void *)page_of(slot);
    bool sealed = slot >= l->sealed_start && slot < l->sealed_end;
    if (sealed && mprotect(page, 1, PROT_READ | PROT_WRITE)) {
        return false;
    }
    __atomic_store_n((void **)slot, value, __ATOMIC_RELEASE);
    return !sealed || !mprotect(page, 1, PROT_READ);
}

static void redirect_table(const library *l, Elf64_Sxword tag, Elf64_Sxword size_tag, request *r) {
    const Elf64_Sym *symbols = table(l, DT_SYMTAB);
    const char *names = table(l, DT_STRTAB);
    const Elf64_Rela *first = table(l, tag), *end = first + entry(l, size_tag) / sizeof *first;
    for (const Elf64_Rela *import = first; import < end; import++) {
        if (ELF64_R_TYPE(import->r_info) != CALL_SLOT && ELF64_R_TYPE(import->r_info) != ADDRESS_SLOT) {
            continue;
        }
        const char *name = names + symbols[ELF64_R_SYM(import->r_info)].st_name;
        for (size_t i = 0; i < r->count; i++) {
            if (!strcmp(name, r->redirections[i].symbol)) {
                r->changed += store(l, l->base + import->r_offset, r->redirections[i].replacement);
            }
        }
    }
}

static int visit(struct dl_phdr_info *info, size_t size, void *opaque) {
    (void)size;
    request *r = opaque;
    if (strncmp(basename(info->dlpi_name), r->prefix, strlen(r->prefix))) {
        return 0;
    }
    library l = {.base = info->dlpi_addr};
    for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t start = l.base + part->p_vaddr;
        if (part->p_type == PT_DYNAMIC) {
            l.dynamic = (const Elf64_Dyn *)start;
        } else if (part->p_type == PT_GNU_RELRO) {
            l.sealed_start = page_of(start);
            l.sealed_end = page_of(start + part->p_memsz);
        }
    }
    if (l.dynamic) {
        redirect_table(&l, DT_JMPREL, DT_PLTRELSZ, r);
        redirect_table(&l, DT_RELA, DT_RELASZ, r);
    }
    return 0;
}

int gf_redirect(const char *prefix, const gf_redirection *redirections, size_t count) {
    request r = {prefix, redirections, count, 0};
    dl_iterate_phdr(visit, &r);
    return r.changed;
}
