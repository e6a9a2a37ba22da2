"""The process that dagfleet forks its Python runners from."""

import os
import sys

if __name__ == "__main__":
    if sys.hexversion < 0x03090000:
        sys.exit("it is Python " + sys.version.split()[0])
    here = os.path.dirname(os.path.abspath(__file__))
    if here not in sys.path:
        sys.path.insert(0, here)

    from dagfleet._runner.zygote import main

    main()
