factor: 3
