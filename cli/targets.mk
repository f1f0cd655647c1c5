# Installing and packaging. The man page and the completions come out of the program itself.
LIBS += -pthread

PREFIX ?= /usr/local
DESTDIR ?=
MAINTAINER ?= The Mullion project <mullion@localhost>
VERSION := $(shell sed -n 's/.*MULLION_VERSION "\(.*\)"/\1/p' analyzer/base/version.h)
TARBALL := $(BUILD)/mullion-$(VERSION).tar.gz

# What goes under PREFIX/share, and the command that prints each.
SHARED := man/man1/mullion.1 bash-completion/completions/mullion zsh/site-functions/_mullion \
          fish/vendor_completions.d/mullion.fish mullion/spec.schema.json mullion/config.schema.json
$(BUILD)/share/man/man1/mullion.1: PRINT := man
$(BUILD)/share/bash-completion/completions/mullion: PRINT := completions bash
$(BUILD)/share/zsh/site-functions/_mullion: PRINT := completions zsh
$(BUILD)/share/fish/vendor_completions.d/mullion.fish: PRINT := completions fish
$(BUILD)/share/mullion/spec.schema.json: PRINT := schema spec
$(BUILD)/share/mullion/config.schema.json: PRINT := schema config

$(BUILD)/share/%: $(MULLION)
	@mkdir -p $(@D)
	@$(MULLION) $(PRINT) > $@

.PHONY: install uninstall dist deb wheel
install: $(MULLION) $(addprefix $(BUILD)/share/,$(SHARED))
	umask 022 && mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(MULLION) "$(DESTDIR)$(PREFIX)/bin/mullion"
	@umask 022 && for file in $(SHARED); do \
	    mkdir -p "$(DESTDIR)$(PREFIX)/share/$${file%/*}" && \
	    install -m 644 $(BUILD)/share/$$file "$(DESTDIR)$(PREFIX)/share/$$file" || exit 1; \
	done

uninstall:
	$(RM) "$(DESTDIR)$(PREFIX)/bin/mullion"
	@for file in $(SHARED); do $(RM) "$(DESTDIR)$(PREFIX)/share/$$file" || exit 1; done
	@rmdir "$(DESTDIR)$(PREFIX)/share/mullion" 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	@sh cli/packaging/dist.sh $(VERSION) $(TARBALL)

deb: $(MULLION)
	@$(RM) -r $(BUILD)/deb
	@$(MAKE) --no-print-directory -s install DESTDIR=$(BUILD)/deb/debian/mullion PREFIX=/usr
	@sh cli/packaging/deb.sh $(VERSION) "$(MAINTAINER)" $(BUILD)

wheel: $(call objects,cli/main.c) $(LIBRARY)
	@CC='$(CC)' $(PYTHON) -B cli/packaging/wheel_backend.py $(BUILD) $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS)
