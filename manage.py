#!/usr/bin/env python
from support.cli import main

if __name__ == "__main__":
    main()
