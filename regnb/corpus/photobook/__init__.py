"""PhotoBook (Haber et al. 2019), with the links of Takmaz et al. 2020."""
