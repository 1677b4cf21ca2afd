import sys

from salstm_lsp.cli import main

sys.exit(main())
