require('salstm.editor')
