// libxml2 prints a faulty manifest's URL and text on standard error, where no secret can be hidden.
#pragma once

// Silences it within a claim. libav still reports the failure.
void gf_manifest_install(void);
