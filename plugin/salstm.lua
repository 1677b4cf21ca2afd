require('salstm') -- lua/salstm.lua leads Neovim to editor-clients/neovim
require('salstm.editor')
