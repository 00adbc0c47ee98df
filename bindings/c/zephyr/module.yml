name: wug
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
