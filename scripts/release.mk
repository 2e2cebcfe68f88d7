# Installation, and the files of a release. See docs/install.md.

.PHONY: install uninstall dist

$(BUILD)/baretick.1: scripts/manual/man.sh $(BUILD)/baretick
	@$^ >$@

# So that `sudo make install` after `make` leaves nothing of root's in the build.
all: $(BUILD)/baretick.1

# Installs no package, so that a packager or a user with no root can run it. PREFIX and DESTDIR reach the script
# through the environment, where a path needs no quoting.
install:
	@scripts/packages.sh --name-only build
	+@$(PARALLEL) all
	@scripts/install.sh install $(BUILD)
	@scripts/packages.sh --name-only run

uninstall:
	@scripts/install.sh uninstall $(BUILD)

dist:
	@scripts/packages.sh build windows dist
	@$(MAKE) --no-print-directory windows
	@scripts/dist.sh $(BUILD) $(BUILD)/dist
